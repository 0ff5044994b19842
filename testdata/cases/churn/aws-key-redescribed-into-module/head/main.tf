module "logs" {
  source = "./b"

  name = "logs"
}
