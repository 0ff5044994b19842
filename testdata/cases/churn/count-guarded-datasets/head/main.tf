variable "enabled" {
  type    = bool
  default = true
}

variable "datasets" {
  type    = list(object({ id = string, days = optional(number) }))
  default = [{ id = "raw", days = 3 }, { id = "marts" }]
}

resource "google_bigquery_dataset" "this" {
  count = var.enabled && length(var.datasets) > 0 ? length(var.datasets) : 0

  dataset_id  = var.datasets[count.index]["id"]
  location    = "EU"
  description = "Kept ${coalesce(lookup(var.datasets[count.index], "days", null), 0)} days"
}

resource "google_bigquery_table" "log" {
  count = var.enabled ? length(var.datasets) : 0

  dataset_id          = google_bigquery_dataset.this[count.index].dataset_id
  table_id            = "log"
  deletion_protection = false
}

output "ids" {
  value = concat(google_bigquery_dataset.this[*].id, [""])[0]
}

output "m" {
  value = { for i, d in google_bigquery_dataset.this : var.datasets[i].id => d.id }
}
