variable "locations" {
  type = map(string)
}

resource "google_storage_bucket" "this" {
  for_each = var.locations

  name     = "example-${each.key}"
  location = each.value
}

output "names" {
  value = { for key, bucket in google_storage_bucket.this : key => bucket.name }
}

output "buckets" {
  value = google_storage_bucket.this
}
