module "orders" {
  source = "./feed"

  name = "orders"
}

module "refunds" {
  source = "./feed"

  name = "refunds"
}
