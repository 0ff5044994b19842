locals {
  shared = ["audit"]
  topics = concat(local.shared, [for team in ["web", "data"] : "${team}-events"])
}

resource "google_pubsub_topic" "this" {
  count = length(local.topics)
  name  = local.topics[count.index]
}

data "google_iam_policy" "publish" {
  count = length(local.topics)

  binding {
    role    = "roles/pubsub.publisher"
    members = ["group:${local.topics[count.index]}@example.com"]
  }
}

resource "google_pubsub_topic_iam_policy" "this" {
  count       = length(google_pubsub_topic.this)
  topic       = google_pubsub_topic.this[count.index].name
  policy_data = element(data.google_iam_policy.publish[*].policy_data, count.index)
}

module "reader" {
  source = "./reader"
  count  = length(google_pubsub_topic.this[*].name)

  topic = google_pubsub_topic.this[count.index].name
}

output "readers" {
  value = { for i, reader in module.reader : local.topics[i] => reader.name }
}
