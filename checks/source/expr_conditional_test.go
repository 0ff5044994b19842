package source_test

import (
	"testing"

	"steadyplan/checks/plan"
)

func TestChoiceBetweenInstancesAndNothing(t *testing.T) {
	old, fresh := vmChange("a"), vmChange("b")
	old.After = plan.NewValue(map[string]any{"name": "vm-a", "id": "1", "disks": []any{}, "labels": map[string]any{"k": "v"}}, nil, nil)
	fresh.After = plan.NewValue(map[string]any{"name": "vm-b", "disks": nil, "labels": nil}, map[string]any{"id": true}, nil)
	root := repoOf(shop).Root("envs/prod", &plan.Plan{Changes: []*plan.Change{old, fresh}})
	for text, want := range map[string]string{
		`(false ? [] : [for each in vm.this : each])[*].name`:    `["vm-a","vm-b"]`,
		`(true ? values(vm.this) : [])[0].id`:                    `"1"`,
		`(var.token == "t" ? values(vm.this) : [])[0].id`:        "sensitive",
		`(vm.this["b"].id == "" ? values(vm.this) : [])[0].name`: "unknown",
		// Terraform refuses these too.
		`(true ? [{ a = 1 }, { a = [1] }] : [])[0].a`: "unknown",
		`(true ? [vm.this["a"], "b"] : [])[1]`:        "unknown",
	} {
		if got := show(t, root.Top, text); got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}
