package source_test

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

func TestTheLabelIsTheWorkspaceOnlyIfThePlanBearsItOut(t *testing.T) {
	for _, test := range []struct{ label, argument, want string }{
		{"prod", `"app-${terraform.workspace}"`, `"prod"`},
		{"eu", `"app-${terraform.workspace}"`, "unknown"},
		{"prod", `"app-prod"`, "unknown"},
		{"", `"app-${terraform.workspace}"`, "unknown"},
	} {
		p := &plan.Plan{Label: test.label, Changes: []*plan.Change{{
			Address: addrs.Address{Type: "a", Name: "b"}, Actions: tfjson.Actions{"create"}, After: plan.NewValue(map[string]any{"name": "app-prod"}, nil, nil),
		}}}
		root := repoOf(map[string]string{"main.tf": `resource "a" "b" { name = ` + test.argument + ` }`}).Root(".", p)
		if got := show(t, root.Top, "terraform.workspace"); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
