locals {
  sizes = ["e2-medium", "e2-standard-2"]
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
  count = 2
}

resource "random_pet" "canary" {}

resource "random_password" "billing" {
  length = 24
}

resource "google_sql_user" "billing" {
  name     = "billing"
  instance = "shop"
  password = random_password.billing.result
}
