resource "google_bigquery_dataset" "old" {
  dataset_id = "old"
}

resource "google_pubsub_topic" "t" {
  name = "keep"
}
