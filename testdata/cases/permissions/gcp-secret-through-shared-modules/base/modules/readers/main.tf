variable "secret" {
  type = string
}

variable "members" {
  type = set(string)
}

resource "google_secret_manager_secret_iam_member" "this" {
  for_each = var.members

  secret_id = var.secret
  role      = "roles/secretmanager.secretAccessor"
  member    = each.key
}
