variable "name" {
  type = string
}

resource "aws_s3_bucket" "this" {
  count = 1

  bucket_prefix = "${var.name}-"
  tags          = { Managed = "yes" }
}

resource "aws_s3_bucket_versioning" "this" {
  count = 1

  bucket = aws_s3_bucket.this[0].id
  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_public_access_block" "this" {
  count = 1

  bucket              = aws_s3_bucket.this[0].id
  block_public_acls   = true
  block_public_policy = true
}

resource "aws_kms_key" "this" {
  description = "Key for ${var.name}"
}

resource "aws_kms_alias" "this" {
  name          = "alias/${var.name}"
  target_key_id = aws_kms_key.this.key_id
}
