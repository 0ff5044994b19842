package provider

import (
	"slices"
	"strings"
	"testing"
)

func TestImportTableIsSorted(t *testing.T) {
	rows := slices.DeleteFunc(slices.Collect(strings.Lines(importTable)), func(line string) bool { return line[0] == '#' })
	if !slices.IsSorted(rows) {
		t.Error("imports.tsv is searched by halves, and is out of order")
	}
}

func TestImportID(t *testing.T) {
	const farm = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Web/"
	for _, test := range []struct {
		resourceType string
		values       map[string]string
		want         string
	}{
		{"google_pubsub_topic", map[string]string{"id": "projects/p/topics/t", "name": "other"}, "projects/p/topics/t"},
		{"google_pubsub_topic", map[string]string{"id": "t", "project": "p", "name": "t"}, "projects/p/topics/t"},
		{"google_pubsub_topic", map[string]string{"project": "p", "name": "projects/p/topics/t"}, ""},
		{"google_storage_bucket", map[string]string{"name": "b"}, "b"},
		{"azurerm_service_plan", map[string]string{"id": farm + "serverfarms/Plan"}, farm + "serverFarms/Plan"},
		{"azurerm_service_plan", map[string]string{"id": farm + "sites/a"}, ""},
		{"aws_route", map[string]string{"route_table_id": "rtb-1", "destination_ipv6_cidr_block": "::/0"}, "rtb-1_::/0"},
		{"aws_s3_object", map[string]string{"bucket": "b", "key": "a/{c}"}, "b/a/{c}"},
	} {
		how, _ := ImportOf(test.resourceType)
		if got, _ := how.ID(func(path string) string { return test.values[path] }); got != test.want {
			t.Errorf("%s %v: got %q, want %q", test.resourceType, test.values, got, test.want)
		}
	}
}

func TestSecurityGroupRuleIsOneObjectOnlyWithOnePeer(t *testing.T) {
	const from, ingress = "aws_security_group_rule", "aws_vpc_security_group_ingress_rule"
	rule := map[string]any{"type": "ingress", "cidr_blocks": []any{"192.0.2.0/24"}, "security_group_rule_id": "sgr-1", "id": "sgrule-1"}
	if got := Retype(from, ingress, rule); got["cidr_ipv4"] != "192.0.2.0/24" || got["id"] != "sgr-1" {
		t.Errorf("got %v", got)
	}
	if Retype(from, "aws_vpc_security_group_egress_rule", rule) != nil {
		t.Error("an ingress rule became an egress rule")
	}
	if rule["self"], rule["security_group_id"] = true, "sg-1"; Retype(from, ingress, rule) != nil {
		t.Error("a rule with two peers became one rule")
	}
}
