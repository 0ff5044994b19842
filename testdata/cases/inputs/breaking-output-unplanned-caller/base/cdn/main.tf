module "origins" {
  source   = "../modules/bucket"
  for_each = toset(["images", "video"])

  name = "example-${each.key}"
}

output "origins" {
  value = values(module.origins)[*].url
}
