package provider

import (
	"slices"
	"strings"
)

// AnswersAlike reports whether a data source's answer follows from its arguments and the provider's settings alone.
func AnswersAlike(dataType string) bool {
	return IsPolicyBuilder(dataType) || slices.Contains([]string{
		"aws_arn", "aws_billing_service_account", "aws_caller_identity", "aws_canonical_user_id", "aws_default_tags",
		"aws_elb_service_account", "aws_iam_session_context", "aws_partition", "aws_region", "aws_service_principal",
		"azuread_client_config", "azurerm_client_config", "cloudinit_config", "google_client_config", "google_client_openid_userinfo",
		"template_cloudinit_config", "template_file",
	}, dataType)
}

// AnswersLatest reports whether a data source is made to return what is newest, or reads what can change at any time.
func AnswersLatest(dataType string) bool {
	prefix, _, _ := strings.Cut(dataType, "_")
	return slices.Contains([]string{"archive", "dns", "external", "http", "kubernetes", "local", "tls", "vault"}, prefix) ||
		slices.ContainsFunc(strings.Split(dataType, "_"), func(word string) bool {
			return slices.Contains([]string{"image", "invocation", "latest", "object", "snapshot", "token", "version", "versions"}, word)
		}) ||
		slices.Contains([]string{"aws_ami_ids", "aws_ecs_task_definition", "aws_eks_cluster_auth", "aws_ssm_parameter", "azurerm_key_vault_secret"}, dataType)
}

// MayLookUp reports whether objects of a resource type can be what a data source returns, as aws_subnet is for aws_subnets,
// or can give it another answer, as aws_secretsmanager_secret does for aws_secretsmanager_secret_version.
func MayLookUp(dataType, resourceType string) bool {
	return strings.HasPrefix(dataType, strings.TrimSuffix(resourceType, "_v1")) ||
		resourceType == dataType+"_version" || resourceType == dataType+"_v1" ||
		dataType == "aws_ami" && strings.HasPrefix(resourceType, "aws_ami_")
}

// DeploysOthers reports whether a resource makes objects of any type, which no plan shows.
func DeploysOthers(resourceType string) bool {
	return strings.HasPrefix(resourceType, "aws_cloudformation_stack") || strings.HasSuffix(resourceType, "_template_deployment") ||
		slices.Contains([]string{
			"aws_lambda_invocation", "aws_servicecatalog_provisioned_product", "azapi_resource", "azapi_resource_action",
			"google_deployment_manager_deployment", "helm_release", "kubectl_manifest", "kubernetes_manifest",
		}, resourceType)
}
