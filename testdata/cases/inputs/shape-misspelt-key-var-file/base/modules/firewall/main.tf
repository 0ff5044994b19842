variable "network" {
  type = string
}

variable "rules" {
  type = any
}

locals {
  rules = { for name, rule in var.rules : name => merge({ priority = 1000 }, rule) }
}

resource "google_compute_firewall" "this" {
  for_each = local.rules

  name          = each.key
  network       = var.network
  priority      = each.value.priority
  source_ranges = each.value.sources

  dynamic "allow" {
    for_each = each.value.allow

    content {
      protocol = allow.value.protocol
      ports    = lookup(allow.value, "ports", null)
    }
  }
}
