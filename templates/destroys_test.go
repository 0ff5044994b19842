package templates_test

import (
	"fmt"
	"strings"
	"testing"

	"steadyplan/checks"
	"steadyplan/checks/finding"
	"steadyplan/templates"
)

func TestALongListOfDestroysShowsDataFirstAndFoldsTheRest(t *testing.T) {
	destroys := []finding.Destroy{{Address: "null_resource.hook", Routine: true}}
	for i := range 60 {
		destroys = append(destroys, finding.Destroy{Address: fmt.Sprintf("a.b[%d]", i)})
	}
	destroys = append(destroys, finding.Destroy{Address: "the.database", HoldsData: true})
	report := &checks.Report{Plans: []checks.PlanSummary{{Root: "app", Label: "eu", Destroys: destroys}, {Root: "app", Label: "us", Destroys: destroys}}}

	open, folded, _ := strings.Cut(templates.Markdown(report, templates.Options{}), "<details><summary>52 more destroyed objects")
	if !strings.Contains(open, "| `the.database` | `app (eu)` and `app (us)` | delete |") || strings.Count(folded, "| delete |") != 52 || !strings.Contains(folded, "hook") {
		t.Errorf("got\n%s\nand then\n%s", open, folded)
	}
	if text := templates.Markdown(report, templates.Options{Budget: 3000}); !strings.Contains(text, "Left out") || !strings.Contains(text, "</details>") {
		t.Errorf("got\n%s", text)
	}
	if text := templates.Text(report, false); !strings.Contains(text, "the.database") || !strings.Contains(text, "and 12 more") {
		t.Errorf("got\n%s", text)
	}
}

func TestFlagsOfPlansThatDifferAreRefused(t *testing.T) {
	flags := []string{"-replace='a.a'", "-replace='b.b'"}
	var out strings.Builder
	report := &checks.Report{Plans: []checks.PlanSummary{{Root: "dev", Flags: flags}, {Root: "prod", Flags: flags}}}
	if err := templates.Flags(&out, report); err != nil || out.String() != "-replace='a.a' -replace='b.b'\n" {
		t.Errorf("got %q, %v", &out, err)
	}
	out.Reset()
	report.Plans[0].Flags = nil
	if err := templates.Flags(&out, report); err == nil || out.Len() > 0 {
		t.Errorf("got %q, %v", &out, err)
	}
}
