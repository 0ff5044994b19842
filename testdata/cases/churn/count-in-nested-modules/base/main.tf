module "stage" {
  source = "./modules/stage"
  for_each = {
    dev  = ["mail", "pdf"]
    prod = ["fax", "pdf", "mail"]
    idle = null
  }

  stage = each.key
  jobs  = each.value
}

output "queues" {
  value = flatten(values(module.stage)[*].queues)
}
