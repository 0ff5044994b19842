terraform {
  required_version = ">= 1.7"

  required_providers {
    postgresql = {
      source  = "cyrilgdn/postgresql"
      version = "~> 1.26"
    }
  }
}

provider "postgresql" {
  host      = "db.example.com"
  superuser = false
}
