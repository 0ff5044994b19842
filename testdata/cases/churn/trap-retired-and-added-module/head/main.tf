module "wiki" {
  source  = "./modules/database"
  service = "wiki"
}
