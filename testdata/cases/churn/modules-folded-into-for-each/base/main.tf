module "first" {
  source  = "./modules/database"
  service = "forum"
}

module "second" {
  source  = "./modules/database"
  service = "shop"
}
