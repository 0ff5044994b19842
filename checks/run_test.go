package checks_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks"
	"steadyplan/checks/addrs"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

func reporting(id string, findings ...finding.Finding) *rule.Rule {
	return &rule.Rule{ID: id, Severity: finding.Error, Run: func(*rule.Input) []finding.Finding { return slices.Clone(findings) }}
}

func planOf(root string, actions ...tfjson.Action) *plan.Plan {
	return &plan.Plan{Root: root, Changes: []*plan.Change{{Address: addrs.Address{Type: "db", Name: "main"}, Actions: actions}}}
}

func filesOf(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func TestOneFindingInManyRootsIsShownOnce(t *testing.T) {
	report := checks.Run(checks.Request{
		Plans: []*plan.Plan{planOf("b", "delete"), planOf("a", "delete")},
		Rules: []*rule.Rule{reporting("data-loss", finding.Finding{Addresses: []string{"db.main"}})},
	})
	if len(report.Findings) != 1 || !slices.Equal(report.Findings[0].Roots, []string{"a", "b"}) {
		t.Errorf("got %+v", report.Findings)
	}
}

func TestTheIDFollowsWhatIsDestroyedAndNotTheLine(t *testing.T) {
	id := func(line int, p *plan.Plan) string {
		f := finding.Finding{Addresses: []string{"db.main"}, Location: finding.Location{File: "main.tf", Line: line}}
		return checks.Run(checks.Request{Plans: []*plan.Plan{p}, Rules: []*rule.Rule{reporting("data-loss", f)}}).Findings[0].ID
	}
	first := id(1, planOf("a", "delete"))
	if len(first) != 16 || first != id(9, planOf("a", "delete")) {
		t.Errorf("%s does not survive a change of line", first)
	}
	if first == id(1, planOf("a", "delete", "create")) || first == id(1, planOf("b", "delete")) {
		t.Error("the id is the same for another action or root")
	}
}

func TestConfig(t *testing.T) {
	addresses := []string{`module.scratch.db.a["x"]`, "module.scratch.db.b"}
	for text, blocks := range map[string]bool{
		``:                             true,
		`mode: report`:                 false,
		`rules: {data-loss: warning}`:  false,
		`rules: {data-loss: off}`:      false,
		`ignore: [{rule: grant-lost}]`: true,
		`ignore: [{root: "envs/*"}]`:   false,
		`ignore: [{root: envs/prod}]`:  true,

		`ignore: [{rule: data-loss, address: "module.scratch.*"}]`:                          false,
		`ignore: [{address: module.scratch}]`:                                               false,
		`ignore: [{address: module.scr}]`:                                                   true,
		`ignore: [{address: module.scratch.db.a}]`:                                          true,
		`ignore: [{address: 'module.scratch.db.a["x"]'}, {address: "module.scratch.db.b"}]`: false,
	} {
		report := checks.Run(checks.Request{
			Plans: []*plan.Plan{planOf("envs/dev", "delete")}, Config: must(config.Parse([]byte(text))),
			Rules: []*rule.Rule{reporting("data-loss", finding.Finding{Addresses: addresses})},
		})
		if report.Blocks() != blocks {
			t.Errorf("%s: blocks is %t", text, report.Blocks())
		}
	}
}

func TestNoConfigClearsAFailedPlan(t *testing.T) {
	report := checks.Run(checks.Request{
		Plans:  []*plan.Plan{{Root: "a", Failed: true}},
		Config: must(config.Parse([]byte("rules: {plan-failed: off}\nignore: [{root: a}]"))),
		Rules:  []*rule.Rule{reporting("plan-failed", finding.Finding{})},
	})
	if !report.Blocks() || len(report.Findings) != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestAPanicIsAProblemThatQuotesNothing(t *testing.T) {
	broken := &rule.Rule{ID: "data-loss", Run: func(*rule.Input) []finding.Finding { panic("canary") }}
	report := checks.Run(checks.Request{Plans: []*plan.Plan{planOf("a")}, Rules: []*rule.Rule{broken, reporting("grant-lost", finding.Finding{})}})
	if len(report.Problems) != 1 || strings.Contains(report.Problems[0].String(), "canary") || len(report.Findings) != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestWhichFixesAreOffered(t *testing.T) {
	edit := func(start int, text string) *finding.Fix {
		return &finding.Fix{Edits: []finding.Edit{{File: "main.tf", Start: start, End: start + 2, Text: text}}}
	}
	report := checks.Run(checks.Request{
		Plans: []*plan.Plan{planOf(".", "create")}, Head: filesOf(map[string]string{"main.tf": "# abcdef\n"}),
		Rules: []*rule.Rule{
			reporting("missing-move",
				finding.Finding{Subject: "first", Fix: edit(2, "X"), Moves: []finding.Move{{From: "a.old", To: "a.new"}}},
				finding.Finding{Subject: "not in the source", Fix: edit(6, "Z"), Addresses: []string{"db.main"}}),
			reporting("grant-lost",
				finding.Finding{Subject: "overlaps the first", Fix: edit(3, "Y")},
				finding.Finding{Subject: "saved by the move", SavedBy: []string{"a.old"}},
				finding.Finding{Subject: "saved only in part", SavedBy: []string{"a.old", "a.other"}}),
		},
	})
	got := map[string]bool{}
	for _, f := range report.Findings {
		got[f.Subject] = f.Fix != nil
	}
	want := map[string]bool{
		"first": true, "saved by the move": true, "not in the source": false, "overlaps the first": false, "saved only in part": false,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestInferringAmongTwinRoots(t *testing.T) {
	head := filesOf(map[string]string{
		"envs/dev/main.tf":   `resource "db" "main" { size = 1 }`,
		"envs/stage/main.tf": `resource "db" "main" { size = 1 }`,
		"envs/prod/main.tf":  `resource "db" "main" { size = 9 }`,
		"other/main.tf":      `resource "queue" "main" {}`,
	})
	for _, c := range []struct {
		origin string
		size   float64
		want   string
	}{
		{"tfplan/plan.json", 9, "envs/prod"},
		{"tfplan-stage/plan.json", 1, "envs/stage"},
		{"tfplan/envs/dev/plan.json", 1, "envs/dev"},
		{"tfplan-other/plan.json", 1, ""},
	} {
		size := &tfjson.Expression{ExpressionData: &tfjson.ExpressionData{ConstantValue: c.size}}
		resource := &tfjson.ConfigResource{Address: "db.main", Expressions: map[string]*tfjson.Expression{"size": size}}
		p := &plan.Plan{Origin: c.origin, Config: &tfjson.Config{RootModule: &tfjson.ConfigModule{Resources: []*tfjson.ConfigResource{resource}}}}
		report := checks.Run(checks.Request{Plans: []*plan.Plan{p}, Head: head})
		if got := report.Plans[0].Root; got != c.want || (got == "") != (len(report.Notes) == 1) {
			t.Errorf("%s: inferred %q, want %q; notes: %v", c.origin, got, c.want, report.Notes)
		}
	}
}

func TestASavedPlanAndItsLogAreOnePlan(t *testing.T) {
	saved := planOf("a", "delete")
	saved.Failed = true
	log := &plan.Plan{Root: "a", Failed: true, Diagnostics: []plan.Diagnostic{{Summary: "Instance cannot be destroyed"}}}
	report := checks.Run(checks.Request{Plans: []*plan.Plan{log, saved}})
	failures := slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.Rule != "plan-failed" })
	if len(report.Plans) != 1 || report.Plans[0].Delete != 1 || len(failures) != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestTerragruntUnitsShareTheirModule(t *testing.T) {
	head := filesOf(map[string]string{
		"live/dev/terragrunt.hcl":  `terraform { source = "../../modules//db" }`,
		"live/prod/terragrunt.hcl": `terraform { source = "${get_repo_root()}/modules/db" }`,
		"modules/db/main.tf":       `resource "db" "main" {}`,
	})
	moving := func(from, to string) finding.Finding {
		fix := &finding.Fix{Edits: []finding.Edit{{File: "modules/db/main.tf", Text: "# " + from + "\n"}}}
		return finding.Finding{Subject: from, Moves: []finding.Move{{From: from, To: to}}, Fix: fix}
	}
	p := planOf("", "create")
	p.Origin = "tfplan-prod/plan.json"
	p.Config = &tfjson.Config{RootModule: &tfjson.ConfigModule{Resources: []*tfjson.ConfigResource{{Address: "db.main"}}}}
	report := checks.Run(checks.Request{
		Plans: []*plan.Plan{p}, Head: head,
		Rules: []*rule.Rule{reporting("missing-move", moving("db.old[0]", "db.new[0]"), moving("db.x[0]", `db.x["a"]`))},
	})
	if diff := cmp.Diff([]string{"live/prod", "modules/db"}, report.Plans[0].Folders); diff != "" {
		t.Error(diff)
	}
	for _, f := range report.Findings {
		if (f.Fix != nil) != (f.Subject == "db.old[0]") {
			t.Errorf("%s: the fix is %v", f.Subject, f.Fix)
		}
	}
}
