locals {
  providers = "/subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/rg-hub/providers"
}

resource "azurerm_virtual_network" "hub" {
  name                = "hub"
  resource_group_name = "rg-hub"
  location            = "westeurope"
  address_space       = ["10.0.0.0/16"]
}

resource "azurerm_storage_container" "flows" {
  name               = "flows"
  storage_account_id = "${local.providers}/Microsoft.Storage/storageAccounts/examplehub"
}

module "network_team" {
  source = "./modules/assignments"

  principal = "1f0e5c2a-6d74-4b39-8a15-c3e97b20d461"
  scopes = {
    "Network Contributor"      = "${local.providers}/Microsoft.Network/virtualNetworks/hub"
    "Storage Blob Data Reader" = "${local.providers}/Microsoft.Storage/storageAccounts/examplehub/blobServices/default/containers/flows"
  }
}
