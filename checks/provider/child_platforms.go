package provider

func azureChildren() []childRow {
	const (
		deleteGroup = "Azure's reference for deleting a resource group"
		deleteZone  = "Azure's reference for deleting a DNS zone"
		records     = "a_record aaaa_record cname_record mx_record ptr_record srv_record txt_record"
	)
	// Some types send the whole object with an update, and others read it first.
	row := func(types, from, parents, source string) childRow {
		return child(AzureID, each("azurerm_", types), from, each("azurerm_", parents), "name", source).
			within("resource_group_name").onUpdate(UpdateMayRestore)
	}
	groupGuard := Guard{UnlessFeature: "features.resource_group.prevent_deletion_if_contains_resources"}
	inGroup := child(AzureID, "azurerm_*", "resource_group_name", "azurerm_resource_group", "name", deleteGroup).
		guarded(groupGuard).onUpdate(UpdateMayRestore)
	inGroup.ObjectRefs[0].Container = true
	nested := row("*", "id", "*", byImportID)
	nested.ObjectRefs[0].Nested, nested.ObjectRefs[0].NamesFromID = true, nil
	nested.ObjectRefs = []ObjectRef{
		{Types: []string{"azurerm_resource_group"}, From: "id", Name: "name", Spelling: AzureID, Nested: true, Guard: &groupGuard, Container: true},
		nested.ObjectRefs[0],
	}
	// The rows between the first and the last name the argument that a fix can change, and the children whose ids are not nested.
	return []childRow{
		inGroup,
		row(each("dns_", records+" caa_record ns_record"), "zone_name", "dns_zone", deleteZone).onUpdate(UpdateRestores),
		row(each("private_dns_", records), "zone_name", "private_dns_zone", deleteZone).onUpdate(UpdateRestores),
		row("subnet virtual_network_peering", "virtual_network_name", "virtual_network", byImportID),
		row("subnet_network_security_group_association subnet_route_table_association subnet_nat_gateway_association", "subnet_id", "subnet", byImportID),
		row("network_security_rule", "network_security_group_name", "network_security_group", byImportID),
		row("route", "route_table_name", "route_table", byImportID),
		row(each("firewall_", "application_rule_collection nat_rule_collection network_rule_collection"), "azure_firewall_name", "firewall", byImportID),
		row("kubernetes_cluster_node_pool", "kubernetes_cluster_id", "kubernetes_cluster", byImportID),
		row(each("storage_", "container share queue table blob"), "storage_account_name", "storage_account", byImportID),
		row(each("storage_", "container share queue table management_policy account_network_rules"), "storage_account_id", "storage_account", byImportID),
		row("storage_blob", "storage_container_name", "storage_container", byImportID).within("storage_account_name"),
		row("mssql_database mssql_firewall_rule mssql_virtual_network_rule", "server_id", "mssql_server", byImportID),
		row(each("postgresql_flexible_server_", "database configuration firewall_rule"), "server_id", "postgresql_flexible_server", byImportID),
		row(each("postgresql_", "database configuration firewall_rule virtual_network_rule"), "server_name", "postgresql_server", byImportID),
		row(each("mysql_flexible_", "database server_configuration server_firewall_rule"), "server_name", "mysql_flexible_server", byImportID),
		row("redis_firewall_rule", "redis_cache_name", "redis_cache", byImportID),
		row("cosmosdb_*", "account_name", "cosmosdb_account", byImportID),
		row("cosmosdb_sql_container", "database_name", "cosmosdb_sql_database", byImportID).within("account_name"),
		row("eventhub eventhub_*", "namespace_name", "eventhub_namespace", byImportID),
		row("eventhub_consumer_group eventhub_authorization_rule", "eventhub_name", "eventhub", byImportID),
		row("servicebus_queue servicebus_topic", "namespace_id", "servicebus_namespace", byImportID),
		row("api_management_*", "api_management_name", "api_management", byImportID),
		row("api_management_api_*", "api_name", "api_management_api", byImportID).within("api_management_name"),
		row("automation_*", "automation_account_name", "automation_account", byImportID),
		row("container_registry_*", "container_registry_name", "container_registry", byImportID),
		row("key_vault_secret key_vault_key key_vault_certificate", "key_vault_id", "key_vault", ""),
		nested,
	}
}

func platformChildren() []childRow {
	inNamespace := func(types, from, source string) childRow {
		row := child(PlainName, types, from, "kubernetes_namespace kubernetes_namespace_v1", "metadata.0.name", source)
		row.ObjectRefs[0].NamesFromID = []NameFromID{{"metadata[0].name", "%s.id"}, {"metadata.0.name", "%s.id"}}
		return row
	}
	const deleteNamespace = "Kubernetes' documentation"
	objects := inNamespace("kubernetes_*", "metadata.0.namespace", deleteNamespace)
	// These only patch an object that something else makes.
	objects.Child.Except = []string{"kubernetes_annotations", "kubernetes_labels", "kubernetes_env", "kubernetes_config_map_v1_data", "kubernetes_secret_v1_data"}
	repository := child(PlainName, each("github_", `branch branch_default branch_protection_v3 repository_ruleset repository_webhook repository_file
		repository_environment repository_deploy_key actions_secret actions_variable actions_environment_secret actions_environment_variable
		dependabot_secret issue_label`), "repository", "github_repository", "name", byImportID).onUpdate(UpdateMayRestore)
	repository.ObjectRefs[0].NamesFromID = carriedByID("name")
	return []childRow{
		objects,
		inNamespace("kubernetes_manifest", "manifest.metadata.namespace", deleteNamespace).onUpdate(UpdateMayRestore),
		inNamespace("helm_release", "namespace", deleteNamespace),
		repository,
	}
}
