module "smtp" {
  source = "./modules/secret"
  name   = "smtp-token"
}

module "signing" {
  source = "./modules/secret"
  name   = "signing-key"
}

module "smtp_readers" {
  source  = "./modules/readers"
  secret  = module.smtp.name
  members = ["group:mail@example.com", "group:oncall@example.com"]
}

module "signing_readers" {
  source  = "./modules/readers"
  secret  = module.signing.name
  members = ["group:release@example.com"]
}

resource "google_pubsub_topic" "rotation" {
  for_each = toset([module.smtp.name, module.signing.name])

  name = "rotate-${each.key}"
}
