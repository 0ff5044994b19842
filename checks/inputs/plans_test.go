package inputs_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

// files makes a repository of names and contents, in turn.
func files(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func wantPlaces(t *testing.T, findings []finding.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Rule))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s\n%s", diff, render(findings))
	}
}

func iterationFailure(root, file string) *plan.Plan {
	return &plan.Plan{Root: root, Failed: true, Diagnostics: []plan.Diagnostic{{Summary: "Iteration over non-iterable value", File: file, Line: 2}}}
}

const teamModule = "variable \"team\" {}\noutput \"members\" { value = [for member in var.team.members : member] }\n"

func TestErrorInADownloadedModule(t *testing.T) {
	const cached = ".terraform/modules/outer.team/modules/team/main.tf"
	head := files(
		"prod/main.tf", "module \"outer\" {\n  source = \"../outer\"\n  team = {\n    members = \"ann\"\n  }\n}\n",
		"outer/main.tf", "variable \"team\" {}\nmodule \"team\" {\n  source = \"git::https://example.com/m.git//modules/team?ref=v1\"\n  team = var.team\n}\n")

	without := review(t, head, nil, iterationFailure("prod", cached))
	wantPlaces(t, without, "outer/main.tf:2 plan-failed")
	if message := without[0].Message().String(); !strings.Contains(message, "source is not in the repository") {
		t.Errorf("does not say what is missing: %s", message)
	}

	packed := iterationFailure("prod", cached)
	packed.Downloaded = map[string][]byte{cached: []byte(teamModule)}
	wantPlaces(t, review(t, head, nil, packed), "prod/main.tf:4 input-shape")

	maps.Copy(head, files("prod/.terraform/modules/outer.team/listed/main.tf", teamModule,
		"prod/.terraform/modules/modules.json", `{"Modules":[{"Key":"outer.team","Source":"git::https://example.com/m.git//modules/team?ref=v1","Dir":".terraform/modules/outer.team/listed"}]}`))
	wantPlaces(t, review(t, head, nil, iterationFailure("prod", ".terraform/modules/outer.team/listed/main.tf")), "prod/main.tf:4 input-shape")
}

func TestErroredPlanWithoutItsLog(t *testing.T) {
	head := files("main.tf", teamModule, "terraform.tfvars", "team = {\n  members = \"ann\"\n}\n")
	saved := func(members any) *plan.Plan {
		team := plan.NewValue(map[string]any{"members": members}, nil, nil)
		return &plan.Plan{Root: ".", Failed: true, Variables: map[string]plan.Value{"team": team}}
	}
	wantPlaces(t, review(t, head, nil, saved("ann")), "terraform.tfvars:2 input-shape")
	wantPlaces(t, review(t, head, nil, saved([]any{"from -var"})), ":0 plan-failed")
}

func TestErroredPlanPointsAtPreventDestroy(t *testing.T) {
	head := files("envs/prod/main.tf", `module "db" { source = "../../db" }`,
		"db/main.tf", "\nresource \"a\" \"b\" {\n  lifecycle { prevent_destroy = true }\n}\n")
	address := addrs.Address{Module: addrs.ModulePath{{Name: "db"}}, Type: "a", Name: "b"}
	saved := &plan.Plan{Root: "envs/prod", Failed: true, Changes: []*plan.Change{
		{Address: address, Actions: tfjson.Actions{tfjson.ActionDelete, tfjson.ActionCreate}},
	}}
	findings := review(t, head, nil, saved)
	wantPlaces(t, findings, "db/main.tf:2 plan-failed")
	if diff := cmp.Diff([]string{"module.db.a.b"}, findings[0].Addresses); diff != "" {
		t.Error(diff)
	}
}

func TestFailureKeepsItsIDWhenLinesMove(t *testing.T) {
	id := func(line int) string {
		return review(t, files("main.tf", ""), nil, &plan.Plan{Root: ".", Failed: true, Diagnostics: []plan.Diagnostic{{
			Summary: "Invalid value for variable", File: "main.tf", Line: line,
			Detail: fmt.Sprintf("Not secret%d. This was checked by the validation rule at v.tf:%d,3-13.", line, line),
		}}})[0].ID
	}
	if id(3) != id(30) {
		t.Error("the ID depends on a line or a value")
	}
}

func TestSharedModuleIsReportedOnce(t *testing.T) {
	base := files("m/main.tf", `variable "old" { default = 1 }`, "unused/main.tf", `output "old" { value = 1 }`)
	var plans []*plan.Plan
	for i := range 60 {
		root := fmt.Sprintf("envs/%d", i)
		maps.Copy(base, files(root+"/main.tf", "module \"m\" {\n  source = \"../../m\"\n  old = 2\n}\n"))
		plans = append(plans, &plan.Plan{Root: root})
	}
	head := maps.Clone(base)
	maps.Copy(head, files("unused/main.tf", "\n",
		"m/main.tf", "variable \"on\" {\n  default = true\n}\nresource \"a\" \"b\" { count = var.on ? 1 : 0 }\n"))

	findings := review(t, head, base, plans...)
	wantPlaces(t, findings, "m/main.tf:1 breaking-input", "unused/main.tf:1 breaking-input", "m/main.tf:1 nullable-flag")
	if len(findings[0].Roots) != len(plans) || findings[2].Fix == nil {
		t.Errorf("roots %v, fix %v", findings[0].Roots, findings[2].Fix)
	}
	wantPlaces(t, review(t, head, nil, plans...))
	wantPlaces(t, review(t, head, head, plans...))
}

func manyWrongTeams(count int) fstest.MapFS {
	var values strings.Builder
	for i := range count {
		fmt.Fprintf(&values, "  t%d = { members = [\"ann\"], lead = \"bo\" }\n  u%d = \"cy\"\n", i, i)
	}
	return files("terraform.tfvars", "teams = {\n"+values.String()+"}\n",
		"main.tf", "variable \"teams\" {}\nlocals { all = flatten([for team in var.teams : [for part in team : part]]) }\n")
}

func TestManyWrongValuesMakeFewFindings(t *testing.T) {
	findings := review(t, manyWrongTeams(1000), nil, iterationFailure(".", "main.tf"))
	if len(findings) != 10 || findings[0].Line != 3 || !strings.Contains(findings[9].Detail.String(), "990 more") {
		t.Error(render(findings))
	}
}

func TestEndlessExpressionsLeaveTheErrorAsItIs(t *testing.T) {
	text := "locals {\n  l0 = [for x in local.l60 : x]\n  a = local.b\n  b = local.a\n  l1 = [\"x\"]\n  s1 = \"xx\"\n"
	for i := 2; i <= 60; i++ {
		text += fmt.Sprintf("  l%d = [local.l%d, local.l%[2]d]\n  s%[1]d = \"${local.s%[2]d}${local.s%[2]d}\"\n", i, i-1)
	}
	text += "}\nresource \"a\" \"b\" { count = 1e12 }\n"
	wantPlaces(t, review(t, files("main.tf", text), nil, iterationFailure(".", "main.tf")), "main.tf:2 plan-failed")
}

func BenchmarkTenThousandEntries(b *testing.B) {
	head := manyWrongTeams(5000)
	for b.Loop() {
		review(b, head, head, iterationFailure(".", "main.tf"))
	}
}
