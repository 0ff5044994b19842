locals {
  users = ["user:z@example.com", "user:b@example.com", "user:c@example.com"]
}

resource "google_compute_instance" "w" {
  name                    = "w"
  machine_type            = "e2-small"
  zone                    = "europe-west1-b"
  metadata_startup_script = "b"
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = "default"
  }
}

resource "google_iap_tunnel_instance_iam_member" "g" {
  instance = google_compute_instance.w.name
  zone     = "europe-west1-b"
  role     = "roles/iap.tunnelResourceAccessor"
  member   = local.users[count.index]
  count    = length(local.users)
}

