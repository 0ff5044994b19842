resource "google_compute_instance_group" "web" {
  name = "web"
  zone = "europe-west1-c"

  lifecycle {
    create_before_destroy = true
  }
}
