package inputs_test

import (
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

func TestFailureInAnUntouchedModuleNamesTheChangedLines(t *testing.T) {
	base := files("m/main.tf", "variable \"on\" {}\nvariable \"name\" {}\nresource \"a\" \"b\" {\n  count = var.on ? 1 : 0\n  name = var.name\n}\n",
		"main.tf", "variable \"on\" {}\nmodule \"m\" {\n  source = \"./m\"\n  on = var.on\n  name = \"old\"\n}\n",
		"terraform.tfvars", "on = true\n")
	head := maps.Clone(base)
	maps.Copy(head, files("terraform.tfvars", "on = false\n",
		"main.tf", "variable \"on\" {}\nmodule \"m\" {\n  source = \"./m\"\n  on = var.on\n  name = \"new\"\n}\n"))
	flag, name := finding.Location{File: "terraform.tfvars", Line: 1, EndLine: 1}, finding.Location{File: "main.tf", Line: 5, EndLine: 5}

	for line, want := range map[int][]finding.Location{3: {flag, name}, 4: {flag}} {
		failed := &plan.Plan{Root: ".", Failed: true, Diagnostics: []plan.Diagnostic{{Summary: "Invalid value", File: "m/main.tf", Line: line}}}
		if diff := cmp.Diff(want, review(t, head, base, failed)[0].Causes); diff != "" {
			t.Errorf("error at line %d (-want +got):\n%s", line, diff)
		}
	}
}

func TestVarFileThatTheLogDoesNotName(t *testing.T) {
	const right, wrong = "team = {\n  members = [\"ann\"]\n}\n", "team = {\n  members = \"ann\"\n}\n"
	base := files("app/main.tf", teamModule, "app/env/dev.tfvars", "", "app/env/old.tfvars", wrong, "app/env/prod.tfvars", right)
	head := maps.Clone(base)
	maps.Copy(head, files("app/env/dev.tfvars", right, "app/env/prod.tfvars", wrong, "app/another/main.tf", "\n", "app/another/a.tfvars", wrong))

	findings := review(t, head, base, iterationFailure("app", "main.tf"))
	wantPlaces(t, findings, "app/env/prod.tfvars:2 input-shape")
	if findings[0].Fix != nil {
		t.Error("a guess has a fix")
	}

	named := iterationFailure("app", "main.tf")
	named.VarFiles = []string{"env/dev.tfvars"}
	wantPlaces(t, review(t, head, base, named), "app/main.tf:2 plan-failed")
}

func TestErrorOfATerragruntUnitIsInItsModule(t *testing.T) {
	head := files("live/prod/terragrunt.hcl", "terraform {\n  source = \"../../modules/team\"\n}\n", "modules/team/main.tf", teamModule)
	wantPlaces(t, review(t, head, nil, iterationFailure("live/prod", "main.tf")), "modules/team/main.tf:2 plan-failed")
}
