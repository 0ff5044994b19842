module "site" {
  source = "./modules/bucket"

  name         = "example-site"
  create_topic = null
}

output "site" {
  value = module.site.name
}
