resource "google_bigquery_dataset" "billing" {
  dataset_id = "billing"
  location   = "EU"

  dynamic "access" {
    for_each = { OWNER = "finance@example.com", READER = "audit@example.com" }

    content {
      role           = access.key
      group_by_email = access.value
    }
  }
}

resource "google_bigquery_dataset_iam_member" "reader" {
  for_each = toset(["audit", "analysts"])

  dataset_id = google_bigquery_dataset.billing.dataset_id
  role       = "roles/bigquery.dataViewer"
  member     = "group:${each.key}@example.com"
}
