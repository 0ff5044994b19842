variable "router" {
  type = string
}

resource "google_compute_router_nat" "egress" {
  name                               = "egress"
  router                             = var.router
  region                             = "europe-west1"
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
}
