resource "google_artifact_registry_repository" "packages" {
  repository_id = "packages"
  location      = "europe-west1"
  format        = "NPM"
}

module "readers" {
  source = "git::file:///srv/git/steadyplan-readers.git?ref=v1.0.0"

  repository = google_artifact_registry_repository.packages.repository_id
  location   = google_artifact_registry_repository.packages.location
  members    = ["group:developers@example.com", "user:o'neill@example.com"]
}
