resource "google_compute_network" "a" {
  name                    = "net-a"
  auto_create_subnetworks = false
}

resource "google_compute_router" "a" {
  name    = "router"
  region  = "europe-west1"
  network = google_compute_network.a.id
}

resource "google_compute_router_nat" "a" {
  name                               = "nat"
  region                             = "europe-west1"
  router                             = google_compute_router.a.name
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
}
