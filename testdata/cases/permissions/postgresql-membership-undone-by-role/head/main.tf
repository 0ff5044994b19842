resource "postgresql_role" "reports" {
  name = "reports"
}

resource "postgresql_role" "exports" {
  name = "exports"

  lifecycle {
    ignore_changes = [roles]
  }
}

resource "postgresql_grant_role" "readers" {
  for_each = toset([postgresql_role.reports.name, postgresql_role.exports.name])

  role       = each.key
  grant_role = "readers"
}
