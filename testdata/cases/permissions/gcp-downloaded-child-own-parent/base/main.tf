resource "google_compute_router" "egress" {
  name    = "egress"
  region  = "europe-west1"
  network = "default"
}

module "nat" {
  source  = "example/nat/google"
  version = "1.0.0"

  router = google_compute_router.egress.name
}
