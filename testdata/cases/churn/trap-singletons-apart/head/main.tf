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

resource "aws_security_group_rule" "ssh" {
  security_group_id = aws_security_group.web.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_blocks       = ["10.1.0.0/16"]
}

resource "aws_route" "peer" {
  for_each               = { ignored = aws_route_table.ignored.id, empty = aws_route_table.empty.id }
  route_table_id         = each.value
  destination_cidr_block = "10.9.0.0/16"
  gateway_id             = "igw-0b"
}

resource "aws_s3_bucket" "this" {
  count         = 2
  bucket_prefix = "example-"
}

resource "aws_s3_bucket_notification" "this" {
  count       = 2
  bucket      = aws_s3_bucket.this[count.index].id
  eventbridge = count.index == 0
}

resource "aws_ecr_lifecycle_policy" "here" {
  repository = "app"
  policy     = jsonencode({ rules = [] })
}

resource "aws_ecr_lifecycle_policy" "there" {
  provider   = aws.other
  repository = "app"
  policy     = jsonencode({ rules = [], note = "there" })
}
