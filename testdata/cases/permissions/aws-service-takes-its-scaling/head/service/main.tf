variable "launch_type" {
  type = string
}

resource "aws_ecs_service" "this" {
  name            = "orders"
  cluster         = "shop"
  task_definition = "orders:1"
  launch_type     = var.launch_type
}

output "name" {
  value = aws_ecs_service.this.name
}
