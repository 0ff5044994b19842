locals {
  names = ["z", "b"]
}

resource "google_compute_instance" "w" {
  count                   = length(local.names)
  name                    = "w-${local.names[count.index]}"
  machine_type            = "e2-small"
  zone                    = "europe-west1-b"
  metadata_startup_script = local.names[count.index] == "z" ? "b" : "a"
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
  instance = google_compute_instance.w[count.index].name
  zone     = "europe-west1-b"
  role     = "roles/iap.tunnelResourceAccessor"
  member   = "group:ops@example.com"
  count    = length(local.names)
}

