package provider

func googleChildren() []childRow {
	row := func(types, from, parents, name, source string) childRow {
		return child(GooglePath, each("google_", types), from, each("google_", parents), name, source).within("project")
	}
	const machines = "compute_instance compute_instance_from_template"
	// A bucket's name is the same in every project.
	inBucket := func(types, source string) childRow {
		return child(GooglePath, each("google_storage_", types), "bucket", "google_storage_bucket", "name", source)
	}
	subscription := row("pubsub_subscription", "topic", "pubsub_topic", "name", "Pub/Sub's reference for topics.delete")
	subscription.Child.Detached = true
	return []childRow{
		row("container_node_pool", "cluster", "container_cluster", "name", googleIssues+"9220").within("location"),
		row("sql_database sql_user", "instance", "sql_database_instance", "name", byImportID),
		row("sql_ssl_cert", "instance", "sql_database_instance", "name", byProviderCode),
		row("spanner_database", "instance", "spanner_instance", "name", byImportID),
		row("bigtable_table", "instance_name", "bigtable_instance", "name", byImportID),
		row("bigtable_gc_policy", "instance_name", "bigtable_instance", "name", byProviderCode),
		row("bigtable_app_profile", "instance", "bigtable_instance", "name", byImportID),
		row("bigtable_gc_policy", "table", "bigtable_table", "name", byProviderCode).within("instance_name").onUpdate(UpdateMayRestore),
		row("bigquery_table bigquery_routine", "dataset_id", "bigquery_dataset", "dataset_id", byImportID).
			guarded(Guard{Unless: "delete_contents_on_destroy"}),
		row("firestore_index firestore_field firestore_document", "database", "firestore_database", "name", byProviderCode),
		row("firestore_backup_schedule", "database", "firestore_database", "name", byImportID),

		inBucket("notification", byImportID),
		inBucket("bucket_acl default_object_acl", byProviderCode).onUpdate(UpdateMayRestore),
		inBucket("bucket_access_control default_object_access_control", byImportID).onUpdate(UpdateMayRestore),
		inBucket("bucket_object", byProviderCode).guarded(Guard{Unless: "force_destroy"}).onUpdate(UpdateMayRestore),
		row("secret_manager_secret_version", "secret", "secret_manager_secret", "secret_id", byImportID),
		row("service_account_key", "service_account_id", "service_account", "account_id", byProviderCode),
		subscription,

		row(each("compute_router_", "nat interface peer route_policy"), "router", "compute_router", "name", byImportID).within("region"),
		row("compute_attached_disk", "instance", machines, "name", byImportID).within("zone"),
		row("compute_instance_group_membership", "instance", machines, "name", "").within("zone"),
		row("compute_network_endpoint", "instance", machines, "name", "").within("zone"),
		row("compute_instance_group_membership", "instance_group", "compute_instance_group", "name", byImportID).within("zone"),
		row("compute_instance_group_named_port", "group", "compute_instance_group compute_instance_group_manager", "name", byImportID).within("zone"),
		row("compute_network_endpoint compute_network_endpoints", "network_endpoint_group", "compute_network_endpoint_group", "name", byImportID).
			within("zone").onUpdate(UpdateMayRestore),
		row("compute_per_instance_config", "instance_group_manager", "compute_instance_group_manager", "name", byImportID).within("zone"),
		row("compute_region_per_instance_config", "region_instance_group_manager", "compute_region_instance_group_manager", "name", byImportID).
			within("region"),
		row("compute_disk_resource_policy_attachment", "disk", "compute_disk", "name", byImportID).within("zone"),
		row("compute_region_disk_resource_policy_attachment", "disk", "compute_region_disk", "name", byImportID).within("region"),
		row("compute_security_policy_rule", "security_policy", "compute_security_policy", "name", byImportID),
		row("compute_network_firewall_policy_rule", "firewall_policy", "compute_network_firewall_policy", "name", byImportID),
		row("compute_backend_service_signed_url_key", "backend_service", "compute_backend_service", "name", byProviderCode),
		row("compute_backend_bucket_signed_url_key", "backend_bucket", "compute_backend_bucket", "name", byProviderCode),
		row("dns_record_set", "managed_zone", "dns_managed_zone", "name", byImportID).guarded(Guard{Unless: "force_destroy"}),
	}
}
