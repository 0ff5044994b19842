locals {
  n = ["aaa", "bbb"]
}

resource "google_storage_bucket" "b" {
  count = length(local.n)

  name     = local.n[count.index]
  location = "EU"
}
