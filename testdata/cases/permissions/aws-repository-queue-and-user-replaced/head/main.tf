resource "aws_ecr_repository" "api" {
  name = "api"

  encryption_configuration {
    encryption_type = "KMS"
  }
}

resource "aws_ecr_repository_policy" "api" {
  repository = aws_ecr_repository.api.name
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "ecr:BatchGetImage"
      Principal = { AWS = "arn:aws:iam::210987654321:root" }
    }]
  })
}

resource "aws_sqs_queue" "jobs" {
  name = "jobs"
}

resource "aws_sqs_queue_policy" "jobs" {
  queue_url = "https://sqs.us-east-1.amazonaws.com/123456789012/${aws_sqs_queue.jobs.name}"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sqs:SendMessage"
      Principal = { AWS = "arn:aws:iam::210987654321:root" }
    }]
  })
}

resource "aws_lambda_alias" "live" {
  name             = "live"
  function_name    = "resize"
  function_version = "7"
}

resource "aws_lambda_permission" "uploads" {
  for_each = toset(["live", "canary"])

  statement_id  = "uploads"
  action        = "lambda:InvokeFunction"
  function_name = "resize"
  qualifier     = each.key == "live" ? aws_lambda_alias.live.name : each.key
  principal     = "s3.amazonaws.com"
}

resource "aws_iam_user" "backup" {
  name          = "backup"
  force_destroy = true
}

resource "aws_iam_user_policy_attachment" "backup" {
  user       = aws_iam_user.backup.name
  policy_arn = "arn:aws:iam::aws:policy/ReadOnlyAccess"
}
