variable "names" {
  default = ["a", "b", "c"]
}

resource "google_compute_network" "this" {
  count = length(var.names)
  name  = var.names[count.index]
}

resource "google_compute_router" "sorted" {
  count   = 2
  name    = "sorted-${count.index}"
  region  = "europe-west1"
  network = sort(google_compute_network.this[*].id)[count.index]
}

resource "google_compute_router" "last" {
  count   = 1
  name    = "last-${count.index}"
  region  = "europe-west1"
  network = reverse(try(google_compute_network.this[*].id, []))[0]
}
