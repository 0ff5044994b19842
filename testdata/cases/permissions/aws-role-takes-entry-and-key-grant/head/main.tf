locals {
  deploy = "arn:aws:iam::123456789012:role/${aws_iam_role.deploy.name}"
}

resource "aws_iam_role" "deploy" {
  name               = "deploy"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
}

resource "aws_eks_access_entry" "deploy" {
  cluster_name  = "apps"
  principal_arn = local.deploy
}

resource "aws_eks_access_policy_association" "deploy" {
  cluster_name  = "apps"
  principal_arn = aws_eks_access_entry.deploy.principal_arn
  policy_arn    = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSEditPolicy"

  access_scope {
    type = "cluster"
  }
}

resource "aws_kms_grant" "deploy" {
  key_id            = "11111111-2222-4333-8444-555555555555"
  grantee_principal = local.deploy
  operations        = ["Decrypt"]
}
