resource "postgresql_role" "etl" {
  name = "etl"
}

resource "postgresql_schema" "staging" {
  database = "warehouse"
  name     = "staging"
}

resource "postgresql_grant" "etl" {
  database    = "warehouse"
  schema      = postgresql_schema.staging.name
  role        = postgresql_role.etl.name
  object_type = "schema"
  privileges  = ["USAGE", "CREATE"]
}

resource "postgresql_default_privileges" "readers" {
  database    = "warehouse"
  schema      = postgresql_schema.staging.name
  owner       = "admin"
  role        = "readers"
  object_type = "table"
  privileges  = ["SELECT"]
}

resource "postgresql_grant" "sandbox" {
  database    = "sandbox"
  schema      = postgresql_schema.staging.name
  role        = "readers"
  object_type = "schema"
  privileges  = ["USAGE"]
}
