variable "tiers" {
  type    = list(string)
  default = ["legacy", "web", "data"]
}

resource "azurerm_resource_group" "main" {
  name     = "shop"
  location = "West Europe"
}

resource "azurerm_virtual_network" "main" {
  name                = "shop"
  location            = azurerm_resource_group.main.location
  resource_group_name = azurerm_resource_group.main.name
  address_space       = ["10.0.0.0/16"]
}

resource "azurerm_network_security_group" "main" {
  name                = "shop"
  location            = azurerm_resource_group.main.location
  resource_group_name = azurerm_resource_group.main.name
}

resource "azurerm_subnet" "tier" {
  count                = length(var.tiers)
  name                 = var.tiers[count.index]
  resource_group_name  = azurerm_resource_group.main.name
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = [cidrsubnet("10.0.0.0/16", 8, count.index)]
}

resource "azurerm_subnet_network_security_group_association" "tier" {
  count                     = length(var.tiers)
  subnet_id                 = element(azurerm_subnet.tier[*].id, count.index)
  network_security_group_id = azurerm_network_security_group.main.id
}
