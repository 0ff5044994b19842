module "networks" {
  source = "./modules/networks"

  names = split(",", "lab,shop,office")
}

module "routes" {
  source = "./modules/routes"

  networks = module.networks.ids
  names    = module.networks.names
}
