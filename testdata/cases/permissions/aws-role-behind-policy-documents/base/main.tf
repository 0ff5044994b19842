resource "aws_iam_role" "operator" {
  name = "operator"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "ec2.amazonaws.com" }
    }]
  })
}

data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]

    principals {
      type        = "AWS"
      identifiers = [aws_iam_role.operator.arn]
    }
  }
}

resource "aws_iam_role" "break_glass" {
  name               = "break-glass"
  assume_role_policy = data.aws_iam_policy_document.trust.json
}

data "aws_iam_policy_document" "pull" {
  statement {
    actions = ["ecr:BatchGetImage"]

    principals {
      type        = "AWS"
      identifiers = [aws_iam_role.operator.arn]
    }
  }
}

resource "aws_ecr_repository_policy" "tools" {
  repository = "tools"
  policy     = data.aws_iam_policy_document.pull.json
}

resource "aws_eks_access_entry" "operator" {
  cluster_name  = "platform"
  principal_arn = "arn:aws:iam::123456789012:role/${aws_iam_role.operator.name}"
}
