resource "google_spanner_database_iam_member" "readers" {
  for_each = toset(["group:auditors@example.com", "group:support@example.com"])

  instance = "ledger"
  database = "accounts"
  role     = "roles/spanner.databaseReader"
  member   = each.key
}

resource "google_spanner_database_iam_member" "auditors" {
  for_each = toset(["accounts", "payouts"])

  instance = "ledger"
  database = each.key
  role     = "roles/spanner.databaseReader"
  member   = "group:auditors@example.com"
}
