module "buckets" {
  source  = "example/buckets/google"
  version = "1.0.0"

  locations = { media = "EU", thumbs = "EU" }
}

resource "google_storage_bucket_iam_member" "cdn" {
  for_each = toset(["media", "thumbs"])

  bucket = module.buckets.names[each.key]
  role   = "roles/storage.objectViewer"
  member = "serviceAccount:cdn@demo.iam.gserviceaccount.com"
}
