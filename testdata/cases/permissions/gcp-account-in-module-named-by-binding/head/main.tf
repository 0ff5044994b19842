module "sa" {
  source = "./modules/sa"

  name = "worker"
}

module "other" {
  source = "./modules/sa"

  name = "others"
}

resource "google_project_iam_member" "m" {
  for_each = toset(["roles/logging.logWriter"])
  project  = "demo"
  role     = each.key
  member   = "serviceAccount:${module.sa.email}"
}

resource "google_storage_bucket_iam_binding" "b" {
  bucket  = "ex-data"
  role    = "roles/storage.objectViewer"
  members = ["serviceAccount:${module.sa.email}", "serviceAccount:${module.other.email}"]
}

