resource "google_compute_router" "egress" {
  name    = "egress"
  region  = "europe-west1"
  network = "shared"
}

resource "google_compute_router_nat" "egress" {
  name                               = "egress"
  router                             = google_compute_router.egress.name
  region                             = "europe-west1"
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
}

resource "google_secret_manager_secret" "partner" {
  secret_id = "partner-${basename(google_compute_router_nat.egress.id)}"

  replication {
    auto {}
  }
}
