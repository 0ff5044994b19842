resource "google_service_account" "web" {
  account_id = "web-server"
}

removed {
  from = google_sql_database_instance.main
}
