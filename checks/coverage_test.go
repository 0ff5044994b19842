package checks_test

import (
	"fmt"
	"strings"
	"testing"

	"steadyplan/checks"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

func TestTheSourceSettlesWhetherAPlanIsTargeted(t *testing.T) {
	const (
		terraform = `"terraform_version":"1.5.7"`
		tofu      = `"terraform_version":"1.11.5","errored":false`
		repeated  = `,"for_each_expression":{"references":["local.keys"]}`
	)
	for name, c := range map[string]struct{ tool, config, listed, base, head, want string }{
		"an empty for_each":                            {tool: terraform, head: `for_each = toset([])`},
		"a single block left out":                      {tool: terraform, head: " ", want: "targeted"},
		"the same in OpenTofu":                         {tool: tofu, base: " ", head: " ", want: "targeted"},
		"a block that is disabled":                     {tool: tofu, head: `lifecycle { enabled = false }`},
		"a new repeated block":                         {tool: tofu, config: repeated, head: `for_each = toset(["x"])`, want: "targeted"},
		"a new key":                                    {tool: tofu, config: repeated, listed: "x", base: `for_each = toset(["x"])`, head: `for_each = toset(["x", "y"])`, want: "targeted"},
		"a key that the base branch has since removed": {tool: tofu, config: repeated, listed: "x", base: `for_each = toset(["x", "y"])`, head: `for_each = toset(["x", "y"])`},
		"source edited since the plan":                 {tool: tofu, config: repeated, listed: "x", base: `for_each = toset(["x"])`, head: `for_each = toset(["y"])`},
		"keys that are unknown":                        {tool: tofu, config: repeated, head: `for_each = toset(provider::p::keys())`},
		"keys that a secret decides":                   {tool: tofu, config: repeated, head: `for_each = nonsensitive(var.s == "canary-0001" ? {} : { x = 1 })`},
		"a plan that says it is whole":                 {tool: terraform + `,"complete":true`, head: " "},
	} {
		t.Run(name, func(t *testing.T) {
			listed := ""
			if c.listed != "" {
				listed = fmt.Sprintf(`,{"address":"a.b[\"%s\"]","change":{"actions":["no-op"]}}`, c.listed)
			}
			plain, packed := plainAndPacked(fmt.Sprintf(`{"format_version":"1.2",%s,"variables":{"s":{"value":"canary-0001"}},
				"resource_changes":[{"address":"a.kept","change":{"actions":["no-op"]}}%s],
				"configuration":{"root_module":{"variables":{"s":{"sensitive":true}},
					"resources":[{"address":"a.b","mode":"managed","type":"a","name":"b"%s}]}}}`, c.tool, listed, c.config))
			source := func(body string) map[string]string {
				return map[string]string{"main.tf": "variable \"s\" {}\nresource \"a\" \"kept\" {}\nresource \"a\" \"b\" {\n" + body + "\n}\n"}
			}
			request := checks.Request{Head: filesOf(source(c.head))}
			if c.base != "" {
				request.Base = filesOf(source(c.base))
			}
			for _, request.Plans = range [][]*plan.Plan{plain, packed} {
				if got := checks.Run(request).Plans[0].Incomplete; got != c.want {
					t.Errorf("labelled %q, want %q (packed: %t)", got, c.want, request.Plans[0].Packed)
				}
			}
		})
	}
}

func TestSourceThatWasNotReadIsNamed(t *testing.T) {
	p := planOf("prod", "create")
	p.VarFiles = []string{"../../runner.tfvars"}
	head := filesOf(map[string]string{"prod/main.tf": `module "m" { source = "../m" }`, "m/main.tf": `resource "a" {{`})
	notes := fmt.Sprint(checks.Run(checks.Request{Plans: []*plan.Plan{p}, Head: head}).Notes)
	for _, want := range []string{"m/main.tf has a syntax error", "../../runner.tfvars is outside the repository"} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes lack %q: %s", want, notes)
		}
	}
}

func TestNoFixIsOfferedOnceEvaluationHasStopped(t *testing.T) {
	evaluating := &rule.Rule{ID: "missing-move", Run: func(in *rule.Run) []finding.Finding {
		in.Head.Top.Local("x")
		return []finding.Finding{{Mend: commenting(in, "main.tf", 2, "X")}}
	}}
	for width, offered := range map[string]bool{"9": true, "9999999999": false} {
		head := filesOf(map[string]string{"main.tf": "# abc\n" + `locals { x = format("%` + width + `s", "") }`})
		report := checks.Run(checks.Request{Plans: []*plan.Plan{planOf(".", "delete")}, Head: head, Rules: []*rule.Rule{evaluating}})
		if (report.Findings[0].Fix != nil) != offered || (len(report.Notes) == 0) != offered || len(report.Problems) > 0 {
			t.Errorf("width %s: got %+v", width, report)
		}
	}
}
