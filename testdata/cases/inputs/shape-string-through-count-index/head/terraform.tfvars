teams = {
  core = {
    members = ["ana"]
  }
  web = {
    members = ["bo"]
    repositories = [
      { name = "site", topics = ["web"] },
      { name = "docs", topics = "web" },
    ]
  }
}
