package churn_test

import (
	"slices"
	"strings"
	"testing"

	"steadyplan/checks"
	"steadyplan/checks/churn"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
)

func (c *change) firstLoss() finding.Finding {
	c.t.Helper()
	report := checks.Run(checks.Request{Plans: c.plans, Head: c.head, Base: c.base, Rules: []*rule.Rule{churn.DataLoss}})
	if len(report.Findings) == 0 {
		c.t.Fatal("no findings")
	}
	return report.Findings[0]
}

func TestDataLossLeadsToTheChangedLine(t *testing.T) {
	for name, want := range map[string]string{
		"data-loss-renamed-and-relocated": `= "US"`,
		"data-loss-suffix-keeper":         "keepers = {",
		"count-guarded-datasets":          `{ id = "marts" }`,
	} {
		c := recorded(t, name)
		f := c.firstLoss()
		if f.File == "" || len(f.Causes) == 0 {
			t.Fatalf("%s: at %v, caused by %v", name, f.Location, f.Causes)
		}
		if line := strings.Split(string(c.head[f.Causes[0].File].Data), "\n")[f.Causes[0].Line-1]; !strings.Contains(line, want) {
			t.Errorf("%s: the first cause is %q, want %q", name, line, want)
		}
	}
}

func TestDataLossOfADeletedBlock(t *testing.T) {
	c := recorded(t, "data-loss-removed-block")
	if f := c.firstLoss(); f.Line != 1 || !strings.Contains(f.Detail.String(), "removed block destroys it") {
		t.Errorf("at line %d: %s", f.Line, f.Detail)
	}

	const kept = "resource \"google_pubsub_topic\" \"t\" {\n  name = \"keep\"\n}\n"
	c.write("main.tf", "# Topics.\n"+kept)
	if got, want := c.firstLoss().Causes, []finding.Location{{File: "main.tf", Line: 1, EndLine: 2}}; !slices.Equal(got, want) {
		t.Errorf("the block was at %v, want %v", got, want)
	}
}
