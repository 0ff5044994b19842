resource "google_service_account" "ci" {
  account_id = "ci-runner"
}

module "builds" {
  source = "./modules/access"

  readers = [google_service_account.ci.member]
  bucket  = "example-builds"
}

module "docs" {
  source = "./modules/access"

  readers = ["group:ops@example.com"]
  bucket  = "example-docs"
}

