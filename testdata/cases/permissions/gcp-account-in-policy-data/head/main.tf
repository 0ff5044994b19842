resource "google_service_account" "signer" {
  account_id = "release-signer"
}

resource "google_kms_key_ring" "release" {
  name     = "release"
  location = "europe-west1"
}

data "google_iam_policy" "signers" {
  binding {
    role    = "roles/cloudkms.signerVerifier"
    members = [google_service_account.signer.member, "group:release@example.com"]
  }
}

resource "google_kms_key_ring_iam_policy" "release" {
  key_ring_id = google_kms_key_ring.release.id
  policy_data = data.google_iam_policy.signers.policy_data
}

resource "google_folder_iam_member" "viewers" {
  for_each = {
    signer = "serviceAccount:${google_service_account.signer.email}"
    people = "group:release@example.com"
  }

  folder = "folders/481516234200"
  role   = "roles/browser"
  member = each.value
}

resource "google_service_account_iam_member" "act_as" {
  service_account_id = "projects/demo/serviceAccounts/${google_service_account.signer.email}"
  role               = "roles/iam.serviceAccountTokenCreator"
  member             = "group:release@example.com"
}
