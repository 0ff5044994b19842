package provider

import (
	"slices"
	"strings"
)

// onlyChildren lists the types of which a parent can have just one, by the attributes that name the parent.
// Two such objects with one parent are the same object, whatever else differs. The source is each type's page in its provider's docs.
var onlyChildren = map[string][]string{
	"bucket": prefixed("aws_s3_bucket_",
		"accelerate_configuration", "acl", "cors_configuration", "lifecycle_configuration", "logging", "notification",
		"object_lock_configuration", "ownership_controls", "policy", "public_access_block", "replication_configuration",
		"request_payment_configuration", "server_side_encryption_configuration", "versioning", "website_configuration"),
	"vpc_id":                  {"aws_internet_gateway", "aws_egress_only_internet_gateway", "aws_vpn_gateway", "aws_default_security_group", "aws_vpc_dhcp_options_association"},
	"function_name qualifier": {"aws_lambda_function_url", "aws_lambda_function_event_invoke_config"},
	"repository":              {"aws_ecr_lifecycle_policy", "aws_ecr_repository_policy", "github_branch_default"},
	"queue_url":               prefixed("aws_sqs_queue_", "policy", "redrive_policy", "redrive_allow_policy"),
	"secret_arn":              {"aws_secretsmanager_secret_policy"},
	"secret_id":               {"aws_secretsmanager_secret_rotation"},
	"key_id":                  {"aws_kms_key_policy"},
	"file_system_id":          {"aws_efs_backup_policy", "aws_efs_file_system_policy"},
	"cluster_name":            {"aws_ecs_cluster_capacity_providers"},
	"resource_arn":            {"aws_wafv2_web_acl_association", "aws_wafv2_web_acl_logging_configuration"},
	"storage_account_id":      {"azurerm_storage_management_policy", "azurerm_storage_account_network_rules", "azurerm_storage_account_customer_managed_key"},
	"subnet_id":               prefixed("azurerm_subnet_", "nat_gateway_association", "network_security_group_association", "route_table_association"),
}

func prefixed(prefix string, names ...string) []string {
	for i := range names {
		names[i] = prefix + names[i]
	}
	return names
}

// OnlyChildOf returns the attributes that name the parent, for a type of which a parent can have only one. Otherwise it returns nil.
func OnlyChildOf(resourceType string) []string {
	for attributes, types := range onlyChildren {
		if slices.Contains(types, resourceType) {
			return strings.Fields(attributes)
		}
	}
	return nil
}
