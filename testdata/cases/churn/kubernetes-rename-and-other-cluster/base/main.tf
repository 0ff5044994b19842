provider "kubernetes" {
  host = "https://blue.invalid"
}

provider "kubernetes" {
  alias = "green"
  host  = "https://green.invalid"
}

resource "kubernetes_namespace_v1" "ns" {
  metadata {
    name = "shop"
  }
}

resource "kubernetes_persistent_volume_claim_v1" "claim" {
  metadata {
    name      = "uploads"
    namespace = kubernetes_namespace_v1.ns.id
  }

  spec {
    access_modes = ["ReadWriteOnce"]

    resources {
      requests = { storage = "10Gi" }
    }
  }
}

resource "kubernetes_config_map_v1" "blue_settings" {
  metadata {
    name      = "settings"
    namespace = "default"
  }

  data = { mode = "live" }
}
