variable "zones" {
  type    = list(string)
  default = ["europe-west1-b", "europe-west1-c"]
}

locals {
  pools = jsondecode(file("${path.module}/pools.json"))
}

resource "google_compute_instance_group" "pool" {
  count = length(local.pools)

  name = lookup(local.pools[count.index], "name", "default")
  zone = element(var.zones, count.index)

  named_port {
    name = "http"
    port = local.pools[count.index]["port"]
  }
}
