resource "google_compute_instance" "jump" {
  name                    = "jump"
  machine_type            = "e2-small"
  zone                    = "europe-west1-b"
  metadata_startup_script = "a"
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = "default"
  }
}

resource "google_iap_tunnel_instance_iam_member" "ops" {
  instance = google_compute_instance.jump.name
  zone     = "europe-west1-b"
  role     = "roles/iap.tunnelResourceAccessor"
  member   = "group:ops@example.com"
}

