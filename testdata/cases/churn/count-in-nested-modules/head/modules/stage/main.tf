variable "stage" {
  type = string
}

variable "jobs" {
  type = list(string)
}

module "queues" {
  source = "../queues"

  queues = var.jobs == null ? null : [for job in var.jobs : { name = "${var.stage}-${job}" }]
}

output "queues" {
  value = module.queues.names
}
