variable "teams" {
  type = any
}

module "teams" {
  source   = "./modules/team"
  for_each = var.teams

  name     = each.key
  settings = each.value
}
