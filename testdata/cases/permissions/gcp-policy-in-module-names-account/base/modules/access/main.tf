variable "readers" {
  type = list(string)
}

variable "bucket" {
  type = string
}

data "google_iam_policy" "this" {
  binding {
    role    = "roles/storage.objectViewer"
    members = var.readers
  }
}

resource "google_storage_bucket_iam_policy" "this" {
  bucket      = var.bucket
  policy_data = data.google_iam_policy.this.policy_data
}

