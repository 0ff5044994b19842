variable "repositories" {
  type    = list(string)
  default = ["api", "web"]
}

resource "github_repository" "this" {
  count      = length(var.repositories)
  name       = var.repositories[count.index]
  visibility = "private"
}

resource "github_branch_protection" "main" {
  count         = length(github_repository.this)
  repository_id = github_repository.this[count.index].node_id
  pattern       = "main"
}
