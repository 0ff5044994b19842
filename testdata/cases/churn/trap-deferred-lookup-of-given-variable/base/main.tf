variable "who" {
  type = string
}

resource "terraform_data" "release" {
  input = "one"
}

data "google_iam_policy" "viewers" {
  binding {
    role    = "roles/viewer"
    members = ["user:${var.who}@example.com"]
  }

  depends_on = [terraform_data.release]
}

resource "terraform_data" "job" {
  triggers_replace = data.google_iam_policy.viewers.policy_data
}
