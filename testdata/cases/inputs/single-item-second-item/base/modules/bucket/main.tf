resource "google_storage_bucket" "this" {
  name     = var.name
  location = "EU"

  dynamic "logging" {
    for_each = var.log_buckets

    content {
      log_bucket = logging.value
    }
  }
}

resource "google_pubsub_topic" "events" {
  count = var.create_topic ? 1 : 0

  name = "${var.name}-events"
}
