module "site" {
  source = "./modules/bucket"

  name        = "example-site"
  log_buckets = ["example-logs", "example-audit"]
}

output "site" {
  value = module.site.name
}
