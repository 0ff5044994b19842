resource "tls_private_key" "one" {
  algorithm = "ED25519"
}

resource "tls_self_signed_cert" "one" {
  private_key_pem       = tls_private_key.one.private_key_pem
  validity_period_hours = 876000
  allowed_uses          = ["server_auth"]

  subject {
    common_name = "web.example.com"
  }
}

resource "tls_private_key" "two" {
  algorithm = "ED25519"
}

resource "tls_self_signed_cert" "two" {
  private_key_pem       = tls_private_key.two.private_key_pem
  validity_period_hours = 876000
  allowed_uses          = ["server_auth"]

  subject {
    common_name = "api.example.com"
  }
}

resource "random_password" "user" {
  for_each = toset(["alice", "carol"])
  length   = 20
}
