resource "kubernetes_namespace_v1" "blue" {
  metadata {
    name = "shop"
  }
}

resource "kubernetes_namespace_v1" "green" {
  provider = kubernetes.green

  metadata {
    name = "shop"
  }
}

resource "kubernetes_service_account_v1" "deployer" {
  metadata {
    name      = "deployer"
    namespace = kubernetes_namespace_v1.blue.metadata[0].name
  }
}

resource "kubernetes_role_binding_v1" "deployer" {
  metadata {
    name      = "deployer"
    namespace = "shop"
  }

  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = "edit"
  }

  subject {
    kind      = "ServiceAccount"
    name      = kubernetes_service_account_v1.deployer.metadata[0].name
    namespace = "shop"
  }
}
