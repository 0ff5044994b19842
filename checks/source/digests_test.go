package source_test

import (
	"testing"

	"steadyplan/checks/plan"
)

func TestADigestInAVariableDoesNotHideTheBasesValue(t *testing.T) {
	files := func(kind, name string) map[string]string {
		return map[string]string{
			"main.tf":          "variable \"apps\" {\n  type = " + kind + "(object({ name = string, token = string }))\n}\n",
			"terraform.tfvars": `apps = [{ name = "` + name + `", token = "t" }]`,
		}
	}
	for _, kind := range []string{"list", "set"} {
		for planned, want := range map[string]string{"new": `["old"]`, "from-outside": `["from-outside"]`} {
			apps := []any{map[string]any{"name": planned, "token": plan.DigestPrefix + "x"}}
			p := &plan.Plan{Packed: true, Variables: map[string]plan.Value{"apps": plan.NewValue(apps, nil, nil)}}
			base := repoOf(files(kind, "new")).Root(".", p).In(repoOf(files(kind, "old")))
			// A set takes on the marks of its elements.
			if got := show(t, base.Top, "[for app in var.apps : app.name]"); got != want && (kind == "list" || planned == "new") {
				t.Errorf("%s, planned as %s: the base has %s, want %s", kind, planned, got, want)
			}
		}
	}
}
