resource "google_bigquery_dataset" "this" {
  for_each = toset(["raw", "clean"])

  dataset_id = each.key
  location   = "EU"
}

resource "google_bigquery_table" "orders" {
  for_each = google_bigquery_dataset.this

  dataset_id          = each.value.dataset_id
  table_id            = "orders"
  deletion_protection = false

  dynamic "time_partitioning" {
    for_each = each.key == "clean" ? ["DAY"] : []

    content {
      type  = time_partitioning.value
      field = "placed_at"
    }
  }
}

resource "terraform_data" "review" {
  input = "2025-q1"
}

resource "google_bigquery_table_iam_member" "analysts" {
  for_each = google_bigquery_table.orders

  dataset_id = each.value.dataset_id
  table_id   = each.value.table_id
  role       = "roles/bigquery.dataViewer"
  member     = "group:analysts@example.com"

  lifecycle {
    replace_triggered_by = [
      terraform_data.review, # Granted afresh after each access review.
    ]
  }
}

resource "google_bigquery_table_iam_binding" "loaders" {
  dataset_id = "clean"
  table_id   = google_bigquery_table.orders["clean"].table_id
  role       = "roles/bigquery.dataEditor"
  members    = ["group:loaders@example.com"]

  lifecycle { ignore_changes = [project] }
}
