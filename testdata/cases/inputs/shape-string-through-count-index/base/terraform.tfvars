teams = {
  core = {
    members = ["ana"]
  }
}
