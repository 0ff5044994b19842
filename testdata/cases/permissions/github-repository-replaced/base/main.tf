variable "repositories" {
  type    = map(list(string))
  default = { api = ["contractor-a", "contractor-b"], web = ["contractor-c"] }
}

resource "github_repository" "this" {
  for_each = var.repositories

  name = each.key
}

resource "github_team" "platform" {
  name = "platform"
}

resource "github_team_repository" "platform" {
  for_each = var.repositories

  repository = each.key
  team_id    = github_team.platform.id
  permission = "maintain"
}

resource "github_repository_collaborator" "outside" {
  for_each = transpose(var.repositories)

  repository = github_repository.this[each.value[0]].name
  username   = each.key
  permission = "push"
}
