resource "google_compute_network" "b" {
  name                    = "net-b"
  auto_create_subnetworks = false
}

resource "google_compute_router" "b" {
  name    = "router"
  region  = "europe-west1"
  network = google_compute_network.b.id
}

resource "google_compute_router_nat" "b" {
  name                               = "nat"
  region                             = "europe-west1"
  router                             = google_compute_router.b.name
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
}
