module "topics" {
  source = "./modules/topics"

  topics = yamldecode(file("${path.module}/topics.yaml"))
}
