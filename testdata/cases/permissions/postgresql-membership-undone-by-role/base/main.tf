resource "postgresql_role" "reports" {
  name = "reports"
}

resource "postgresql_role" "exports" {
  name = "exports"

  lifecycle {
    ignore_changes = [roles]
  }
}
