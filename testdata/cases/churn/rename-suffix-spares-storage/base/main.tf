resource "random_string" "r" {
  length  = 6
  special = false
  upper   = false
}

resource "azurerm_storage_account" "logs" {
  name                     = substr("shoplogs${random_string.r.result}", 0, 24)
  resource_group_name      = "shop"
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = "LRS"
}

resource "azurerm_storage_container" "audit" {
  name               = "audit"
  storage_account_id = azurerm_storage_account.logs.id
}
