resource "aws_s3_bucket" "this" {
  count         = 1
  bucket_prefix = "example-"
}

resource "aws_s3_bucket_lifecycle_configuration" "this" {
  bucket = aws_s3_bucket.this[0].id

  rule {
    id     = "old"
    status = "Enabled"
    filter {}
    expiration {
      days = 90
    }
  }
}

output "id" {
  value = try(aws_s3_bucket.this[0].id, "")
}
