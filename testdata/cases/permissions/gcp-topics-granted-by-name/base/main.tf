locals {
  topics = ["orders", "refunds", "returns"]
}

resource "google_pubsub_topic" "this" {
  count = length(local.topics)

  name = local.topics[count.index]
}

resource "google_pubsub_topic_iam_member" "publisher" {
  for_each = toset(google_pubsub_topic.this[*].name)

  topic  = each.key
  role   = "roles/pubsub.publisher"
  member = "serviceAccount:checkout@demo.iam.gserviceaccount.com"
}

resource "google_pubsub_topic_iam_binding" "viewers" {
  for_each = toset(["refunds", "legacy-payments"])

  topic   = each.key
  role    = "roles/pubsub.viewer"
  members = ["group:finance@example.com"]
}
