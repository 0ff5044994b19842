locals {
  n = ["aaa", "bbb"]
}

resource "google_storage_bucket" "b" {
  for_each = toset(local.n)

  name     = each.key
  location = "EU"
}

moved {
  from = google_storage_bucket.b[0]
  to   = google_storage_bucket.b["bbb"]
}

moved {
  from = google_storage_bucket.b[1]
  to   = google_storage_bucket.b["aaa"]
}
