variable "rules" {
  description = "Ingress rules by name."
  type        = any
}

module "firewall" {
  source = "../../modules/firewall"

  network = "main"
  rules   = var.rules
}
