resource "google_compute_project_metadata" "all" {
  metadata = { serial-port-enable = "false" }
}

resource "google_compute_project_metadata_item" "login" {
  key   = "enable-oslogin"
  value = "TRUE"
}
