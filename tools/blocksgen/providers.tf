# The providers whose schemas the table is made from.
terraform {
  required_providers {
    aws        = { source = "hashicorp/aws", version = "6.46.0" }
    azuread    = { source = "hashicorp/azuread", version = "3.8.0" }
    azurerm    = { source = "hashicorp/azurerm", version = "4.74.0" }
    github     = { source = "integrations/github", version = "5.45.0" }
    google     = { source = "hashicorp/google", version = "7.33.0" }
    kubernetes = { source = "hashicorp/kubernetes", version = "3.1.0" }
    postgresql = { source = "cyrilgdn/postgresql", version = "1.26.0" }
    tls        = { source = "hashicorp/tls", version = "4.3.0" }
  }
}
