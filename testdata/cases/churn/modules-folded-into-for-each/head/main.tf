module "database" {
  source   = "./modules/database"
  for_each = toset(["forum", "shop"])
  service  = each.key
}
