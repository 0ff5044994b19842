rules = {
  https = {
    sources = ["0.0.0.0/0"]
    allow   = [{ protocol = "tcp", ports = ["443"] }]
  }
}
