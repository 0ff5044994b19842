resource "azurerm_resource_group" "edge" {
  name     = "edge"
  location = "westeurope"
}

resource "azurerm_dns_zone" "public" {
  name                = "example.com"
  resource_group_name = azurerm_resource_group.edge.name
}
