module "forum" {
  source  = "./modules/database"
  service = "forum"
}
