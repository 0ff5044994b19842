resource "google_bigquery_dataset" "billing" {
  dataset_id = "billing"
  location   = "EU"
}

resource "google_bigquery_dataset_iam_member" "reader" {
  for_each = toset(["audit", "analysts"])

  dataset_id = google_bigquery_dataset.billing.dataset_id
  role       = "roles/bigquery.dataViewer"
  member     = "group:${each.key}@example.com"
}
