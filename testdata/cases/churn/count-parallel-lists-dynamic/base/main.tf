variable "open" {
  type    = bool
  default = true
}

variable "services" {
  type    = list(string)
  default = ["telnet", "web", "dns"]
}

variable "traffic" {
  type = list(map(list(string)))
  default = [
    { tcp = ["23"] },
    { tcp = ["80", "443"] },
    { tcp = ["53"], udp = ["53"] },
  ]
}

locals {
  rule_count = var.open && length(var.services) > 0 ? length(var.services) : 0
}

resource "google_compute_firewall" "service" {
  count         = local.rule_count
  name          = format("allow-%s", element(var.services, count.index))
  network       = "default"
  source_ranges = ["10.0.0.0/8"]

  dynamic "allow" {
    for_each = var.traffic[count.index]
    iterator = item

    content {
      protocol = item.key
      ports    = item.value
    }
  }
}

output "rules" {
  value = zipmap(var.services, google_compute_firewall.service.*.name)
}
