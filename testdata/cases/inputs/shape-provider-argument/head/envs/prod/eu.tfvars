rules = {
  https = {
    sources = ["0.0.0.0/0"]
    allow   = [{ protocol = "tcp", ports = ["443"] }]
  }
  ssh = {
    sources = "35.235.240.0/20"
    allow   = [{ protocol = "tcp", ports = ["22"] }]
  }
}
