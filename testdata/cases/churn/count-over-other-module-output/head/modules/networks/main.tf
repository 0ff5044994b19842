variable "names" {
  type = list(string)
}

resource "google_compute_network" "this" {
  count                   = length(var.names)
  name                    = var.names[count.index]
  auto_create_subnetworks = false
}

output "ids" {
  value = [for network in google_compute_network.this : network.id]
}

output "names" {
  value = google_compute_network.this[*].name
}
