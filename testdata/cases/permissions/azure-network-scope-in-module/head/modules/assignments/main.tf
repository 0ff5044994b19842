variable "principal" {
  type = string
}

variable "scopes" {
  type = map(string)
}

resource "azurerm_role_assignment" "this" {
  for_each = var.scopes

  scope                = each.value
  role_definition_name = each.key
  principal_id         = var.principal
}
