variable "name" {
  type = string
}

resource "google_secret_manager_secret" "this" {
  secret_id = var.name

  replication {
    auto {}
  }
}

output "name" {
  value = google_secret_manager_secret.this.secret_id
}
