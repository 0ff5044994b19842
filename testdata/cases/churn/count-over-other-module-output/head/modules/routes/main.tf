variable "networks" {
  type = list(string)
}

variable "names" {
  type = list(string)
}

resource "google_compute_router" "this" {
  count   = length(var.networks)
  name    = "${var.names[count.index]}-router"
  network = var.networks[count.index]
}
