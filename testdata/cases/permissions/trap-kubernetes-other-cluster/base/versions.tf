terraform {
  required_version = ">= 1.7"

  required_providers {
    kubernetes = {
      source  = "hashicorp/kubernetes"
      version = "~> 3.1"
    }
  }
}

provider "kubernetes" {
  host = "https://blue.example.com"
}

provider "kubernetes" {
  alias = "green"
  host  = "https://green.example.com"
}
