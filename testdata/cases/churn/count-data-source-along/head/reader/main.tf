variable "topic" {
  type = string
}

resource "google_pubsub_subscription" "this" {
  name  = "${var.topic}-reader"
  topic = var.topic
}

output "name" {
  value = google_pubsub_subscription.this.name
}
