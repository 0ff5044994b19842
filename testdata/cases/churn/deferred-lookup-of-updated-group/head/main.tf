provider "azurerm" {
  features {}
}

resource "azurerm_resource_group" "net" {
  name     = "net"
  location = "westeurope"
  tags     = { owner = "platform" }
}

data "azurerm_resource_group" "net" {
  name = azurerm_resource_group.net.name
}

locals {
  networks = {
    hub   = { location = data.azurerm_resource_group.net.location, range = "10.0.0.0/16" }
    spoke = { location = lower(data.azurerm_resource_group.net.location), range = "10.2.0.0/16" }
  }
}

resource "azurerm_virtual_network" "this" {
  for_each            = local.networks
  name                = each.key
  resource_group_name = azurerm_resource_group.net.name
  location            = each.value.location
  address_space       = [each.value.range]
}
