package provider_test

import (
	"testing"

	"steadyplan/checks/provider"
)

func TestTakesOneBlock(t *testing.T) {
	for _, c := range []struct {
		resourceType, path string
		want               bool
	}{
		{"google_container_cluster", "authenticator_groups_config", true},
		{"google_container_cluster", "master_authorized_networks_config.cidr_blocks", false},
		{"google_storage_bucket", "cors", false},
		{"google_storage_bucket", "lifecycle_rule", false},
		{"google_storage_bucket", "lifecycle_rule.condition", true},
		{"google_storage_bucket", "condition", false},
		{"google_storage_bucket", "lifecycle_rule.website", false},
		{"aws_lambda_function", "vpc_config", true},
		{"aws_security_group", "ingress", false},
		{"azurerm_linux_virtual_machine", "identity", true},
		{"kubernetes_deployment_v1", "spec.template.spec.container.resources", true},
		{"other_thing", "block", false},
	} {
		if got := provider.TakesOneBlock(false, c.resourceType, c.path); got != c.want {
			t.Errorf("%s.%s: got %t", c.resourceType, c.path, got)
		}
	}
	if provider.TakesOneBlock(true, "google_container_cluster", "authenticator_groups_config") {
		t.Error("a data source has its resource's blocks")
	}
}
