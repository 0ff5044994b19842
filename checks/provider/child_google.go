package provider

func googleChildren() []childRow {
	row := func(types, from, parents, name, source string) childRow {
		return child(GooglePath, each("google_", types), from, each("google_", parents), name, source).within("project")
	}
	const machines = "compute_instance compute_instance_from_template"
	// A bucket's name is the same in every project.
	inBucket := func(types string) childRow {
		return child(GooglePath, each("google_storage_", types), "bucket", "google_storage_bucket", "name", belowParent)
	}
	subscription := row("pubsub_subscription", "topic", "pubsub_topic", "name", "Pub/Sub's reference for topics.delete")
	subscription.Child.Detached = true
	return []childRow{
		row("container_node_pool", "cluster", "container_cluster", "name", googleIssues+"9220").within("location"),
		row("sql_database sql_user sql_ssl_cert", "instance", "sql_database_instance", "name", belowParent),
		row("spanner_database", "instance", "spanner_instance", "name", belowParent),
		row("bigtable_table bigtable_gc_policy", "instance_name", "bigtable_instance", "name", belowParent),
		row("bigtable_app_profile", "instance", "bigtable_instance", "name", belowParent),
		row("bigtable_gc_policy", "table", "bigtable_table", "name", belowParent).within("instance_name").onUpdate(UpdateMayRestore),
		row("bigquery_table bigquery_routine", "dataset_id", "bigquery_dataset", "dataset_id", belowParent).
			guarded(Guard{Unless: "delete_contents_on_destroy"}),
		row("firestore_index firestore_field firestore_document firestore_backup_schedule", "database", "firestore_database", "name", belowParent),

		inBucket("notification"),
		inBucket("bucket_acl default_object_acl bucket_access_control default_object_access_control").onUpdate(UpdateMayRestore),
		inBucket("bucket_object").guarded(Guard{Unless: "force_destroy"}).onUpdate(UpdateMayRestore),
		row("secret_manager_secret_version", "secret", "secret_manager_secret", "secret_id", belowParent),
		row("service_account_key", "service_account_id", "service_account", "account_id", belowParent),
		subscription,

		row(each("compute_router_", "nat interface peer route_policy"), "router", "compute_router", "name", belowParent).within("region"),
		row("compute_attached_disk", "instance", machines, "name", belowParent).within("zone"),
		row("compute_instance_group_membership", "instance", machines, "name", "").within("zone"),
		row("compute_network_endpoint", "instance", machines, "name", "").within("zone"),
		row("compute_instance_group_membership", "instance_group", "compute_instance_group", "name", belowParent).within("zone"),
		row("compute_instance_group_named_port", "group", "compute_instance_group compute_instance_group_manager", "name", belowParent).within("zone"),
		row("compute_network_endpoint compute_network_endpoints", "network_endpoint_group", "compute_network_endpoint_group", "name", belowParent).
			within("zone").onUpdate(UpdateMayRestore),
		row("compute_per_instance_config", "instance_group_manager", "compute_instance_group_manager", "name", belowParent).within("zone"),
		row("compute_region_per_instance_config", "region_instance_group_manager", "compute_region_instance_group_manager", "name", belowParent).
			within("region"),
		row("compute_disk_resource_policy_attachment", "disk", "compute_disk", "name", belowParent).within("zone"),
		row("compute_region_disk_resource_policy_attachment", "disk", "compute_region_disk", "name", belowParent).within("region"),
		row("compute_security_policy_rule", "security_policy", "compute_security_policy", "name", belowParent),
		row("compute_network_firewall_policy_rule", "firewall_policy", "compute_network_firewall_policy", "name", belowParent),
		row("compute_backend_service_signed_url_key", "backend_service", "compute_backend_service", "name", belowParent),
		row("compute_backend_bucket_signed_url_key", "backend_bucket", "compute_backend_bucket", "name", belowParent),
		row("dns_record_set", "managed_zone", "dns_managed_zone", "name", belowParent).guarded(Guard{Unless: "force_destroy"}),
	}
}
