variable "networks" {}
locals {
  subnets = merge([
    for n, net in var.networks : {
      for s in net.subnets : "${n}/${s.name}" => merge(s, { network = n, zones = concat(["a"], try(s.zones, [])) })
      if lookup(s, "enabled", true)
    } if can(net.subnets)
  ]...)
}
resource "terraform_data" "s" {
  for_each = local.subnets
  input    = [each.value.cidr, each.value.zones]
}
