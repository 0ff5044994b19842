variable "queues" {
  type = list(object({
    name = string
    rate = optional(number, 10)
  }))
}

resource "google_cloud_tasks_queue" "this" {
  count = var.queues == null ? 0 : length(var.queues)

  name     = var.queues[count.index].name
  location = "europe-west1"

  rate_limits {
    max_dispatches_per_second = var.queues[count.index].rate
  }
}

output "names" {
  value = google_cloud_tasks_queue.this[*].name
}
