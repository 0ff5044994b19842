variable "name" {
  type = string
}

resource "google_pubsub_topic" "this" {
  name = var.name
}

resource "google_pubsub_subscription" "this" {
  name  = "${var.name}-archive"
  topic = google_pubsub_topic.this.id
}
