variable "service" {
  type = string
}

locals {
  prefix = lower(var.service)
}

resource "random_id" "suffix" {
  byte_length = 3
}

resource "random_password" "app" {
  length = 24
}

resource "time_static" "created" {}

resource "google_sql_database_instance" "this" {
  name                = "${local.prefix}-${random_id.suffix.hex}"
  database_version    = "POSTGRES_16"
  deletion_protection = false

  settings {
    tier = "db-f1-micro"
  }
}

resource "google_sql_user" "app" {
  name     = "app"
  instance = google_sql_database_instance.this.name
  password = random_password.app.result
}
