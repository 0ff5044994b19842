variable "repository" {
  type = string
}

variable "location" {
  type = string
}

variable "members" {
  type = set(string)
}

locals {
  grants = { for member in var.members : member => var.repository }
}

resource "google_artifact_registry_repository_iam_member" "this" {
  for_each = local.grants

  repository = each.value
  location   = var.location
  role       = "roles/artifactregistry.reader"
  member     = each.key
}
