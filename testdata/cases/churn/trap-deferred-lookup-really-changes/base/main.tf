resource "google_pubsub_topic" "logs" {
  name   = "logs"
  labels = { team = "network" }
}

module "other_network" {
  source     = "./modules/subnet"
  network    = "shared"
  range      = "10.1.0.0/20"
  depends_on = [google_pubsub_topic.logs]
}

resource "google_compute_network" "own" {
  name                    = "own"
  auto_create_subnetworks = true
}

module "replaced_network" {
  source     = "./modules/subnet"
  network    = "own"
  range      = "10.2.0.0/20"
  depends_on = [google_compute_network.own]
}

module "other_range" {
  source     = "./modules/subnet"
  network    = "shared"
  range      = "10.3.0.0/20"
  depends_on = [google_pubsub_topic.logs]
}

data "google_compute_network" "shared" {
  name       = "shared"
  depends_on = [google_pubsub_topic.logs]
}

resource "terraform_data" "always" {
  triggers_replace = "${data.google_compute_network.shared.id}-${timestamp()}"
}
