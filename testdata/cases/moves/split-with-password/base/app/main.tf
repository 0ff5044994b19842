resource "google_service_account" "web" {
  account_id = "web-server"
}

resource "random_password" "admin" {
  length = 20
}

resource "google_sql_database_instance" "main" {
  name             = "main"
  region           = "europe-west1"
  database_version = "POSTGRES_16"
  root_password    = random_password.admin.result
  settings {
    tier = "db-f1-micro"
  }
}
