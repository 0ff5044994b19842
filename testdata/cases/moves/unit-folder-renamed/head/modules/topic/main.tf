variable "name" {
  type = string
}

resource "google_pubsub_topic" "this" {
  name = var.name
}
