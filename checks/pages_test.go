package checks_test

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/templates"
)

var update = flag.Bool("update", false, "write each rule's real output into its page")

var example = regexp.MustCompile("(?s)(<!-- case: (\\S+) -->\n+```text\n)(.*?)```\n")

func TestEveryRuleHasAPageWithItsRealOutput(t *testing.T) {
	if diff := cmp.Diff(config.RuleIDs, checks.RuleIDs(), anyOrder); diff != "" {
		t.Errorf("the config knows other rules than these:\n%s", diff)
	}
	index := string(must(os.ReadFile("../docs/rules/README.md")))
	for _, r := range checks.Rules {
		t.Run(r.ID, func(t *testing.T) {
			name := "../docs/rules/" + r.ID + ".md"
			page := string(must(os.ReadFile(name)))
			for _, part := range []string{"# " + r.ID + "\n", "## Example\n", "<!-- case: ", "## Why\n", "## Fix\n", "## Blind spots\n"} {
				if !strings.Contains(page, part) {
					t.Errorf("the page lacks %q", part)
				}
			}
			if !strings.Contains(index, "("+r.ID+".md) | "+string(r.Severity)+" |") {
				t.Error("the list of rules lacks it, or gives another severity")
			}
			checkExamples(t, name, r.ID)
		})
	}
}

func TestTheReadmeShowsRealOutput(t *testing.T) {
	checkExamples(t, "../README.md", "index-shift")
}

func checkExamples(t *testing.T, name, ruleID string) {
	t.Helper()
	page := string(must(os.ReadFile(name)))
	if !example.MatchString(page) {
		t.Fatal("the page has no example")
	}
	current := example.ReplaceAllStringFunc(page, func(block string) string {
		parts := example.FindStringSubmatch(block)
		return parts[1] + outputOf(t, ruleID, parts[2]) + "```\n"
	})
	if *update {
		if err := os.WriteFile(name, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(page, current); diff != "" {
		t.Errorf("the example is out of date; run go test ./checks -update:\n%s", diff)
	}
}

var anyOrder = cmpopts.SortSlices(strings.Compare)

func outputOf(t *testing.T, id, name string) string {
	t.Helper()
	for _, f := range checks.Run(loadCase(t, name).request()).Findings {
		if f.Rule == id {
			return templates.FindingText(f, false)
		}
	}
	t.Fatalf("%s has no %s", name, id)
	return ""
}
