resource "tls_private_key" "public" {
  algorithm = "ED25519"
}

resource "tls_self_signed_cert" "public" {
  private_key_pem       = tls_private_key.public.private_key_pem
  validity_period_hours = 876000
  allowed_uses          = ["server_auth"]

  subject {
    common_name = "web.example.com"
  }
}

resource "tls_private_key" "internal" {
  algorithm = "ED25519"
}

resource "tls_self_signed_cert" "internal" {
  private_key_pem       = tls_private_key.internal.private_key_pem
  validity_period_hours = 876000
  allowed_uses          = ["server_auth"]

  subject {
    common_name = "api.example.com"
  }
}

resource "random_password" "user" {
  for_each = toset(["bob", "carol"])
  length   = 20
}
