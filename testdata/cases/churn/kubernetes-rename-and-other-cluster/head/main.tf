provider "kubernetes" {
  host = "https://blue.invalid"
}

provider "kubernetes" {
  alias = "green"
  host  = "https://green.invalid"
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }
}

resource "kubernetes_persistent_volume_claim_v1" "uploads" {
  metadata {
    name      = "uploads"
    namespace = kubernetes_namespace_v1.shop.id
  }

  spec {
    access_modes = ["ReadWriteOnce"]

    resources {
      requests = { storage = "20Gi" }
    }
  }
}

resource "kubernetes_config_map_v1" "green_settings" {
  provider = kubernetes.green

  metadata {
    name      = "settings"
    namespace = "default"
  }

  data = { mode = "live" }
}
