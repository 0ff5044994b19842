locals {
  teams = ["labs", "data", "mobile"]
}

resource "random_id" "suffix" {
  count       = length(local.teams)
  byte_length = 3
}

resource "google_storage_bucket" "team" {
  count    = length(local.teams)
  name     = "${local.teams[count.index]}-${random_id.suffix[count.index].hex}"
  location = "EU"
}

resource "google_storage_bucket_iam_member" "ci" {
  count  = length(local.teams)
  bucket = google_storage_bucket.team[count.index].name
  role   = "roles/storage.objectViewer"
  member = "group:ci@example.com"
}
