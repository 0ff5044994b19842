resource "aws_kms_key" "data" {
  description = "Encrypts exports"
}

resource "aws_s3_bucket" "exports" {
  bucket_prefix = "exports-"
}

resource "aws_s3_bucket_versioning" "exports" {
  bucket = aws_s3_bucket.exports.id

  versioning_configuration {
    status = "Enabled"
  }
}

data "aws_iam_policy_document" "exports" {
  statement {
    actions   = ["s3:GetObject"]
    resources = ["${aws_s3_bucket.exports.arn}/*"]

    principals {
      type        = "AWS"
      identifiers = ["123456789012"]
    }
  }
}

resource "aws_s3_bucket_policy" "exports" {
  bucket = aws_s3_bucket.exports.id
  policy = data.aws_iam_policy_document.exports.json
}

resource "aws_security_group" "app" {
  name_prefix = "app-"
}

resource "aws_security_group_rule" "in" {
  for_each          = toset(["80", "443"])
  type              = "ingress"
  security_group_id = aws_security_group.app.id
  protocol          = "tcp"
  from_port         = each.key
  to_port           = each.key
  cidr_blocks       = ["10.0.0.0/8"]
}

resource "aws_instance" "app" {
  count                  = 2
  ami                    = "ami-0123456789abcdef0"
  instance_type          = "t3.small"
  vpc_security_group_ids = [aws_security_group.app.id]
}

resource "aws_ebs_volume" "app" {
  count             = 2
  availability_zone = "us-east-1a"
  size              = 40
  kms_key_id        = aws_kms_key.data.arn
  encrypted         = true
}

resource "aws_volume_attachment" "app" {
  count       = 2
  device_name = "/dev/sdf"
  instance_id = aws_instance.app[count.index].id
  volume_id   = aws_ebs_volume.app[count.index].id
}
