variable "topics" {
  type = any
}

locals {
  subscriptions = merge([
    for topic, settings in var.topics : {
      for subscription in try(settings.subscriptions, []) :
      "${topic}-${subscription.name}" => { topic = topic, deadline = try(subscription.deadline, 10) }
    }
  ]...)
}

resource "google_pubsub_topic" "this" {
  for_each = var.topics

  name = each.key
}

resource "google_pubsub_subscription" "this" {
  for_each = local.subscriptions

  name                 = each.key
  topic                = google_pubsub_topic.this[each.value.topic].id
  ack_deadline_seconds = each.value.deadline
}
