locals {
  sizes = ["e2-small", "e2-medium"]
}

resource "google_compute_instance" "worker" {
  count        = length(local.sizes)
  name         = "worker-${count.index}"
  zone         = "europe-west1-b"
  machine_type = local.sizes[count.index]

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}

resource "random_pet" "pool" {
  count = 3
}

resource "random_password" "reports" {
  length = 24
}

resource "google_sql_user" "reports" {
  name     = "reports"
  instance = "shop"
  password = random_password.reports.result
}
