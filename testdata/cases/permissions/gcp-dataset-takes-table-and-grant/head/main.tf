resource "google_bigquery_dataset" "sales" {
  dataset_id                 = "sales"
  location                   = "EU"
  delete_contents_on_destroy = true
}

resource "google_bigquery_table" "daily" {
  dataset_id          = google_bigquery_dataset.sales.dataset_id
  table_id            = "daily"
  deletion_protection = false

  view {
    query          = "SELECT 1"
    use_legacy_sql = false
  }
}

resource "google_bigquery_table_iam_member" "analysts" {
  dataset_id = google_bigquery_table.daily.dataset_id
  table_id   = google_bigquery_table.daily.table_id
  role       = "roles/bigquery.dataViewer"
  member     = "group:analysts@example.com"
}
