rules = {
  https = {
    sources = ["0.0.0.0/0"]
    allow   = [{ protocol = "tcp", ports = ["443"] }]
  }
  dns = {
    sources = ["10.0.0.0/8"]
    allow = {
      protocol = "udp"
      ports    = ["53"]
    }
  }
}
