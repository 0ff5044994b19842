variable "network" {
  type = string
}

variable "range" {
  type = string
}

data "google_compute_network" "this" {
  name = var.network
}

resource "google_compute_subnetwork" "this" {
  name          = "on-${replace(var.range, "/[./]/", "-")}"
  region        = "europe-west1"
  network       = data.google_compute_network.this.id
  ip_cidr_range = var.range
}
