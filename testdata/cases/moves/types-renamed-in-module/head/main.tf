module "tenant" {
  source = "./tenant"
}
