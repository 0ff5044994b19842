variable "name" {
  type = string
}

variable "settings" {
  type = any
}

resource "terraform_data" "member" {
  for_each = toset(var.settings.members)
  input    = "${var.name}/${each.key}"
}

resource "terraform_data" "repository" {
  count = length(lookup(var.settings, "repositories", []))
  input = "${var.settings.repositories[count.index].name}:${join(",", var.settings.repositories[count.index].topics)}"
}
