locals {
  locked = { audit = false, media = false }
}

resource "aws_s3_bucket" "this" {
  for_each = local.locked

  bucket              = "example-${each.key}"
  object_lock_enabled = each.value
}

resource "aws_s3_bucket_versioning" "this" {
  for_each = local.locked

  bucket = aws_s3_bucket.this[each.key].bucket

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_public_access_block" "this" {
  for_each = local.locked

  bucket            = aws_s3_bucket.this[each.key].bucket
  block_public_acls = true
}
