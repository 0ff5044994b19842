variable "topics" {
  type    = list(string)
  default = ["orders", "orders", "orders", "refunds"]
}

variable "consumers" {
  type    = list(string)
  default = ["fax", "billing", "mail", "billing"]
}

resource "google_pubsub_subscription" "feed" {
  count = length(var.topics)

  name  = "${var.topics[count.index]}-${var.consumers[count.index]}"
  topic = "projects/demo/topics/${var.topics[count.index]}"
}

output "feeds" {
  value = <<-TEXT
    %{for feed in google_pubsub_subscription.feed~}
    ${feed.name}
    %{endfor~}
  TEXT
}
