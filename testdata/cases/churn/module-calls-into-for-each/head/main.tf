module "feed" {
  source   = "./feed"
  for_each = toset(["orders", "refunds"])

  name = each.key
}
