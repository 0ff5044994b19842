module "site" {
  source = "./modules/bucket"

  name = "example-site"
}

output "site" {
  value = module.site.name
}
