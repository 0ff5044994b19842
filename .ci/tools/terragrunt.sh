# The package brings a Terraform along, which must be the one of terraform.sh.
conda terragrunt terragrunt=1.0.6 terraform=1.15.5
