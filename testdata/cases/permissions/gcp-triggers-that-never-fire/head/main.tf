resource "google_compute_instance" "jump" {
  name                    = "jump"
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

resource "google_iap_tunnel_instance_iam_member" "by_name" {
  instance = google_compute_instance.jump.name
  zone     = "europe-west1-b"
  role     = "roles/iap.tunnelResourceAccessor"
  member   = "group:ops@example.com"
  lifecycle {
    replace_triggered_by = [google_compute_instance.jump.name]
  }
}

resource "terraform_data" "new" {
  triggers_replace = google_compute_instance.jump.id
}

resource "google_iap_tunnel_instance_iam_member" "new_data" {
  instance = google_compute_instance.jump.name
  zone     = "europe-west1-b"
  role     = "roles/iap.tunnelResourceAccessor"
  member   = "group:a@example.com"
  lifecycle {
    replace_triggered_by = [
      terraform_data.new, # follows the VM
    ]
  }
}

resource "google_iap_tunnel_instance_iam_member" "depends" {
  instance   = "jump"
  zone       = "europe-west1-b"
  role       = "roles/iap.tunnelResourceAccessor"
  member     = "group:b@example.com"
  depends_on = [google_compute_instance.jump]
  lifecycle { ignore_changes = [condition] }
}

resource "terraform_data" "old" {
  input = google_compute_instance.jump.id
}

resource "google_iap_tunnel_instance_iam_member" "fine" {
  instance = "jump"
  zone     = "europe-west1-b"
  role     = "roles/iap.tunnelResourceAccessor"
  member   = "group:c@example.com"
  lifecycle {
    replace_triggered_by = [terraform_data.old]
  }
}

