resource "azurerm_resource_group" "edge" {
  name     = "edge"
  location = "northeurope"
}

resource "azurerm_dns_zone" "public" {
  name                = "example.com"
  resource_group_name = azurerm_resource_group.edge.name
}
