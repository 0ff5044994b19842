resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = "vpc-0a"

  ingress {
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}

resource "aws_vpc_security_group_ingress_rule" "ssh" {
  security_group_id = aws_security_group.web.id
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_ipv4         = "10.1.0.0/16"
}

module "bucket" {
  source = "./modules/bucket"
}

resource "aws_s3_bucket_lifecycle_configuration" "tmp" {
  bucket = module.bucket.id

  rule {
    id     = "tmp"
    status = "Enabled"
    filter {
      prefix = "tmp/"
    }
    expiration {
      days = 1
    }
  }
}
