variable "first" {
  type = string
}

resource "terraform_data" "extra" {
  count = 2
}

resource "terraform_data" "job" {
  triggers_replace = compact(concat([var.first], terraform_data.extra[*].id))[0]
}
