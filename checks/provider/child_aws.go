package provider

func awsChildren() []childRow {
	const (
		ecsReport      = awsIssues + "14254"
		deleteFunction = "AWS's reference for DeleteFunction"
		deregister     = "AWS's reference for DeregisterScalableTarget"
	)
	row := func(types, from, parent, name, source string) childRow {
		return child(AWSARN, each("aws_", types), from, each("aws_", parent), name, source).within("region")
	}
	// A setting is written whole by every update.
	setting := func(types, from, parent, name, source string) childRow {
		return row(types, from, parent, name, source).onUpdate(UpdateRestores)
	}
	// A bucket's name is the same in every region.
	inBucket := func(types string) childRow {
		return child(AWSARN, types, "bucket", "aws_s3_bucket", "bucket", byAPIModel).onUpdate(UpdateRestores)
	}
	const (
		scaling    = "appautoscaling_policy appautoscaling_scheduled_action"
		ofFunction = "lambda_function_event_invoke_config lambda_provisioned_concurrency_config"
	)
	return []childRow{
		inBucket(each("aws_s3_bucket_", `accelerate_configuration acl analytics_configuration cors_configuration
			intelligent_tiering_configuration inventory lifecycle_configuration logging metric notification object_lock_configuration
			ownership_controls public_access_block replication_configuration request_payment_configuration
			server_side_encryption_configuration versioning website_configuration`)),
		inBucket("aws_s3_object aws_s3_bucket_object aws_s3_object_copy").guarded(Guard{Unless: "force_destroy"}),

		row("lambda_alias", "function_name", "lambda_function", "function_name", deleteFunction),
		// AWS deletes a URL only later, and may map it to a new function of the same name instead.
		row("lambda_function_url", "function_name", "lambda_function", "function_name", ""),
		row(ofFunction+" lambda_function_recursion_config lambda_runtime_management_config", "function_name", "lambda_function", "function_name",
			byAPIModel).onUpdate(UpdateMayRestore),
		row(ofFunction+" lambda_function_url", "qualifier", "lambda_alias", "name", byAPIModel).within("function_name").onUpdate(UpdateMayRestore),

		setting("appautoscaling_target "+scaling, "resource_id", "ecs_service", "name", ecsReport).written("service/", "cluster"),
		setting("appautoscaling_target", "resource_id", "dynamodb_table", "name", "").written("table/", ""),
		setting("appautoscaling_target", "resource_id", "rds_cluster", "cluster_identifier", "").written("cluster:", ""),
		setting(scaling, "resource_id", "appautoscaling_target", "resource_id", deregister).within("scalable_dimension"),
		setting("ecs_cluster_capacity_providers", "cluster_name", "ecs_cluster", "name", byAPIModel),

		setting("autoscaling_policy", "autoscaling_group_name", "autoscaling_group", "name", "AWS's reference for DeleteAutoScalingGroup"),
		setting(each("autoscaling_", "schedule lifecycle_hook attachment traffic_source_attachment group_tag"),
			"autoscaling_group_name", "autoscaling_group", "name", byAPIModel),

		row("eks_addon eks_pod_identity_association eks_identity_provider_config", "cluster_name", "eks_cluster", "name", byAPIModel),
		row("eks_node_group eks_fargate_profile", "cluster_name", "eks_cluster", "name", "AWS's reference for DeleteCluster").guarded(Guard{}),
		setting("ecr_lifecycle_policy", "repository", "ecr_repository", "name", byAPIModel),

		setting(each("cloudwatch_log_", "subscription_filter metric_filter stream data_protection_policy index_policy"),
			"log_group_name", "cloudwatch_log_group", "name", byAPIModel),
		setting("cloudwatch_event_target", "rule", "cloudwatch_event_rule", "name", byAPIModel).within("event_bus_name").
			guarded(Guard{Unless: "force_destroy"}),
		row("sns_topic_subscription", "topic_arn", "sns_topic", "name", "AWS's reference for DeleteTopic"),
		setting("sns_topic_data_protection_policy", "arn", "sns_topic", "name", byAPIModel),
		setting("sqs_queue_redrive_policy sqs_queue_redrive_allow_policy", "queue_url", "sqs_queue", "name", byAPIModel),

		row("dynamodb_table_item dynamodb_kinesis_streaming_destination dynamodb_contributor_insights", "table_name", "dynamodb_table", "name",
			byAPIModel).onUpdate(UpdateMayRestore),
		row("db_instance_role_association", "db_instance_identifier", "db_instance", "identifier", byAPIModel),
		row("rds_cluster_role_association", "db_cluster_identifier", "rds_cluster", "cluster_identifier", byAPIModel),
		setting("db_proxy_default_target_group db_proxy_target", "db_proxy_name", "db_proxy", "name", byAPIModel),
		row("db_proxy_target", "db_instance_identifier", "db_instance", "identifier", ""),
		row("db_proxy_target", "db_cluster_identifier", "rds_cluster", "cluster_identifier", ""),
		row("glue_catalog_table", "database_name", "glue_catalog_database", "name", byAPIModel).within("catalog_id"),

		setting("api_gateway_method_settings", "stage_name", "api_gateway_stage", "stage_name", byAPIModel).within("rest_api_id"),
		row("api_gateway_base_path_mapping", "domain_name", "api_gateway_domain_name", "domain_name", byAPIModel),
		row("apigatewayv2_api_mapping", "domain_name", "apigatewayv2_domain_name", "domain_name", byAPIModel),
		row("codedeploy_deployment_group", "app_name", "codedeploy_app", "name", byAPIModel),
		row("codebuild_webhook", "project_name", "codebuild_project", "name", ""),
		row("iam_access_key iam_user_login_profile", "user", "iam_user", "name", byAPIModel).guarded(Guard{Unless: "force_destroy"}),
	}
}
