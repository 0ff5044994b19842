provider "aws" {
  alias = "other"
}

resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = "vpc-0a"

  egress {
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}

resource "aws_route_table" "ignored" {
  vpc_id = "vpc-0a"

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = "igw-0a"
  }

  lifecycle {
    ignore_changes = [route]
  }
}

resource "aws_route_table" "empty" {
  vpc_id = "vpc-0a"

  dynamic "route" {
    for_each = []
    content {
      cidr_block = route.value
      gateway_id = "igw-0a"
    }
  }
}
