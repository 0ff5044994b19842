removed {
  from = google_bigquery_dataset.old
}

resource "google_pubsub_topic" "t" {
  name = "keep"
}
