networks = {
  main = {
    subnets = [
      { name = "a", cidr = "10.0.0.0/24" },
      { name = "b", cdir = "10.0.1.0/24" },
    ]
  }
  spare = {}
}
