provider "aws" {
  region = "us-east-1"
}

resource "aws_sqs_queue" "orders" {
  name = "orders"
}

module "network" {
  source = "../modules/network"
  name   = "shop"
}
