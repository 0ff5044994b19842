package churn

import (
	"encoding/json"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

// loneChange makes a plan in which one object is created, or else is the subject of the action.
func loneChange(t *testing.T, root, address string, action tfjson.Action, object string) *plan.Plan {
	t.Helper()
	parsed, err := addrs.ParseAddress(address)
	var raw any
	if err != nil || json.Unmarshal([]byte(object), &raw) != nil {
		t.Fatalf("bad change of %s", address)
	}
	change := &plan.Change{Address: parsed, Actions: tfjson.Actions{action}, Reason: tfjson.ActionReasonDeleteBecauseNoResourceConfig}
	if action == tfjson.ActionCreate {
		change.After = plan.NewValue(raw, nil, nil)
	} else {
		change.Before = plan.NewValue(raw, nil, nil)
	}
	return &plan.Plan{Root: root, Changes: []*plan.Change{change}}
}

func inputAmong(plans ...*plan.Plan) *rule.Run {
	review := &rule.Review{}
	for _, p := range plans {
		review.Runs = append(review.Runs, &rule.Run{Review: review, Plan: p, Matches: match.Compute(p, nil, nil)})
	}
	return review.Runs[0]
}

func TestDataLossOfOneObject(t *testing.T) {
	for _, test := range []struct {
		address, deposed string
		action           tfjson.Action
		object, want     string
	}{
		{"aws_s3_bucket.a", "", "delete", `{"bucket":"logs"}`, "The bucket logs (aws_s3_bucket.a) will be destroyed."},
		{"aws_s3_bucket.a", "", "delete", `{"bucket":"` + plan.DigestPrefix + `x"}`, "The bucket aws_s3_bucket.a will be destroyed."},
		{"aws_cloudwatch_log_group.a", "", "delete", `{}`, "warningThe log store aws_cloudwatch_log_group.a will be destroyed."},
		{"aws_s3_bucket.a", "00000001", "delete", `{}`, ""},
		{"aws_s3_bucket.a", "", "forget", `{}`, ""},
		{"aws_instance.a", "", "delete", `{}`, ""},
		{"aws_db_instance.a", "", "delete", `{"replicate_source_db":"primary"}`, ""},
		{"google_bigquery_table.a", "", "delete", `{"view":[{"query":"SELECT 1"}]}`, ""},
		{"databricks_sql_table.a", "", "delete", `{"table_type":"VIEW"}`, ""},
		{"aws_rds_global_cluster.a", "", "delete", `{}`, ""},
		{"google_project.a", "", "delete", `{"deletion_policy":"ABANDON"}`, ""},
		{"kubernetes_namespace_v1.a", "", "delete", `{"metadata":[{"name":"shop"}]}`, "The namespace shop (kubernetes_namespace_v1.a) will be destroyed."},
		{"google_sql_database.a", "", "delete", `{"deletion_policy":"ABANDON"}`, ""},
	} {
		p := loneChange(t, ".", test.address, test.action, test.object)
		p.Changes[0].Deposed = test.deposed
		got := ""
		for _, f := range DataLoss.Run(inputAmong(p)) {
			got += string(f.Severity) + f.Summary.String()
		}
		if got != test.want {
			t.Errorf("%s %s %s: got %q, want %q", test.action, test.address, test.object, got, test.want)
		}
	}
}

func TestObjectHandedToAnotherRoot(t *testing.T) {
	const object = `{"name":"shared","project":"demo"}`
	explained := func(findings []finding.Finding) bool {
		return len(findings) == 1 && findings[0].Moves == nil && strings.Contains(findings[0].Advice.String(), "In new, add an import block")
	}
	for _, resourceType := range []string{"google_storage_bucket", "google_pubsub_topic"} {
		old := loneChange(t, "old", resourceType+".a", "delete", object)
		if findings := MissingMove.Run(inputAmong(old, loneChange(t, "new", resourceType+".a", "create", object))); !explained(findings) {
			t.Errorf("%s: got %+v", resourceType, findings)
		}
		for about, peer := range map[string]*plan.Plan{
			"another workspace": loneChange(t, "old", resourceType+".a", "create", object),
			"another project":   loneChange(t, "new", resourceType+".a", "create", strings.Replace(object, "demo", "other", 1)),
		} {
			for _, f := range MissingMove.Run(inputAmong(old, peer)) {
				if strings.Contains(f.Advice.String(), "import") {
					t.Errorf("%s in %s is taken for the same object", resourceType, about)
				}
			}
		}
	}
}
