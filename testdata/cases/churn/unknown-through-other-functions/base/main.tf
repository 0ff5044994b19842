variable "names" {
  default = ["a", "b"]
}

resource "google_compute_network" "this" {
  count = length(var.names)
  name  = var.names[count.index]
}

locals {
  compacted = compact(google_compute_network.this[*].id)
  by_name   = { for network in google_compute_network.this : network.name => network.id }
  filtered  = [for id in flatten([google_compute_network.this[*].id]) : id if id != ""]
}

resource "google_compute_router" "compacted" {
  count   = length(var.names)
  name    = "compacted-${count.index}"
  region  = "europe-west1"
  network = local.compacted[count.index]
}

resource "google_compute_router" "picked" {
  count   = length(var.names)
  name    = "picked-${count.index}"
  region  = "europe-west1"
  network = lookup(local.by_name, var.names[count.index], "default")
}

resource "google_compute_router" "filtered" {
  count   = length(var.names)
  name    = "filtered-${count.index}"
  region  = "europe-west1"
  network = local.filtered[count.index]
}
