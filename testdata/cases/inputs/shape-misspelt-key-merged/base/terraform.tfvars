networks = {
  main = {
    subnets = [
      { name = "a", cidr = "10.0.0.0/24" },
    ]
  }
}
