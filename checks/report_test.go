package checks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/templates"
)

func TestEveryDeleteIsListed(t *testing.T) {
	forEachCase(t, func(t *testing.T, c recorded) {
		for _, p := range checks.Run(c.request()).Plans {
			if len(p.Destroys) != p.Delete {
				t.Errorf("%d deletes, and %d are listed", p.Delete, len(p.Destroys))
			}
		}
	})
}

func planOfChanges(changes ...string) string {
	return `{"format_version":"1.2","complete":true,"resource_changes":[` + strings.Join(changes, ",") + `]}`
}

func replacement(paths, rest string) string {
	return `{"address":"google_storage_bucket.b","change":{"actions":["delete","create"],"replace_paths":` + paths + `,` + rest + `}}`
}

func TestAReplacementSaysItsValuesWhereTheyMayBeShown(t *testing.T) {
	const moves = `"before":{"location":"EU"},"after":{"location":"US"}`
	for name, c := range map[string]struct {
		paths, rest string
		want        finding.Forcing
	}{
		"plain":      {`[["location"]]`, moves, finding.Forcing{Argument: "location", Old: "EU", New: "US"}},
		"marked":     {`[["location"]]`, moves + `,"before_sensitive":{"location":true},"after_sensitive":{"location":true}`, finding.Forcing{Argument: "location"}},
		"one marked": {`[["location"]]`, moves + `,"after_sensitive":{"location":true}`, finding.Forcing{Argument: "location", Old: "EU"}},
		"unknown": {`[["location"]]`, `"before":{"location":"EU"},"after":{},"after_unknown":{"location":true}`,
			finding.Forcing{Argument: "location", Old: "EU", New: "(known after apply)"}},
		"in a block": {`[["log",0,"on"]]`, `"before":{"log":[{"on":null}]},"after":{"log":[{"on":true}]}`, finding.Forcing{Argument: "log.on", Old: "null", New: "true"}},
		"a list":     {`[["flags"]]`, `"before":{"flags":[true]},"after":{"flags":[true,false]}`, finding.Forcing{Argument: "flags", Old: "[true]", New: "[true, false]"}},
		"a marked element": {`[["flags"]]`, `"before":{"flags":[]},"after":{"flags":["canary"]},"after_sensitive":{"flags":[true]}`,
			finding.Forcing{Argument: "flags", Old: "[]"}},
		"a new block": {`[["log"],["log",0,"on"]]`, `"before":{"log":[]},"after":{"log":[{"on":true}]}`, finding.Forcing{Argument: "log"}},
		"in a map":    {`[["labels","canary"]]`, `"before":{"labels":{"canary":"a"}},"after":{"labels":{"canary":"b"}}`, finding.Forcing{Argument: "labels"}},
		"a script":    {`[["script"]]`, `"before":{"script":"a\ncanary"},"after":{"script":"b\ncanary"}`, finding.Forcing{Argument: "script"}},
	} {
		plain, packed := plainAndPacked(planOfChanges(replacement(c.paths, c.rest)))
		for _, plans := range [][]*plan.Plan{plain, packed} {
			report := checks.Run(checks.Request{Plans: plans})
			if diff := cmp.Diff([]finding.Forcing{c.want}, report.Plans[0].Destroys[0].ForcedBy); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
			if message := report.Findings[0].Message().String(); !strings.Contains(message, c.want.Values().String()) || strings.Contains(message, "canary") {
				t.Errorf("%s: %s", name, message)
			}
		}
	}
}

func TestAFindingInSeveralPlansNamesEachAndSaysWhoseValuesItShows(t *testing.T) {
	var plans []*plan.Plan
	for _, label := range []string{"ASIA", "US"} {
		plain, _ := plainAndPacked(planOfChanges(replacement(`[["location"]]`, fmt.Sprintf(`"before":{"location":"EU"},"after":{"location":%q}`, label))))
		plain[0].Root, plain[0].Label = "app", strings.ToLower(label)
		plans = append(plans, plain...)
	}
	text := templates.Text(checks.Run(checks.Request{Plans: plans}), false)
	for _, want := range []string{"in app (asia) and app (us)", "to ASIA. These details are those of app (asia).", "changes from EU to US"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestFindingsAreGroupedByFixObjectOrCause(t *testing.T) {
	fix, list := &finding.Fix{}, []finding.Location{{File: "main.tf", Line: 3}}
	report := checks.Report{Findings: []finding.Finding{
		{ID: "a", Fix: fix, Accepted: &finding.Acceptance{}},
		{ID: "b", Plans: []string{"prod"}, Addresses: []string{"x.y"}},
		{ID: "c", Plans: []string{"dev"}, Addresses: []string{"x.y"}},
		{ID: "d", Causes: list},
		{ID: "e", Fix: fix},
		{ID: "f", Plans: []string{"prod"}, Addresses: []string{"g.h", "x.y"}},
		{ID: "g", Causes: list},
		{ID: "h", Rule: finding.PlanFailed, Plans: []string{"prod"}, Addresses: []string{"x.y"}},
	}}
	var got []string
	for _, group := range report.Groups() {
		ids := ""
		for _, f := range group {
			ids += f.ID
		}
		got = append(got, ids)
	}
	if want := []string{"ea", "bf", "c", "dg", "h"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFlagsGoToThePlanCommandOfTheToolInUse(t *testing.T) {
	flagging := []*rule.Rule{{ID: "grant-lost", Severity: finding.Error, Run: func(*rule.Run) []finding.Finding {
		return []finding.Finding{{Subject: "1", Flags: []string{"-replace='b.b'"}}, {Subject: "2", Flags: []string{"-replace='a.a'"}}}
	}}}
	head := filesOf(map[string]string{"app/main.tf": "", "unit/terragrunt.hcl": `terraform { source = "../app" }`})
	for tool, p := range map[string]*plan.Plan{"terraform": {Root: "app"}, "tofu": {Root: "app", OpenTofu: true}, "terragrunt": {Root: "unit"}} {
		report := checks.Run(checks.Request{Plans: []*plan.Plan{p}, Head: head, Rules: flagging})
		for _, text := range []string{templates.Text(report, false), templates.Markdown(report, templates.Options{})} {
			if !strings.Contains(text, tool+" plan -replace='a.a' -replace='b.b'") {
				t.Errorf("%s:\n%s", tool, text)
			}
		}
	}
}
