package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
)

func TestDecide(t *testing.T) {
	type report = checks.Report
	var (
		start    = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
		module   = []Need{{Path: "modules/net", Folders: []string{"modules/net"}}}
		covering = []checks.PlanSummary{{Root: "prod", Folders: []string{"modules/net", "prod"}}}
		clean    = report{Plans: covering}
		with     = func(f finding.Finding) report { return report{Plans: covering, Findings: []finding.Finding{f}} }
		erring   = with(finding.Finding{Severity: finding.Error})

		planned  = Run{Name: "plan", Plans: true, Conclusion: "success"}
		planning = Run{Name: "slow", Plans: true}
		linting  = Run{Name: "lint"}
		ended    = func(run Run, conclusion string) Run { run.Conclusion = conclusion; return run }
		begun    = func(run Run, after time.Duration) Run { run.Started = start.Add(after); return run }
	)
	for name, c := range map[string]struct {
		needs    []Need
		runs     []Run
		report   report
		elapsed  time.Duration
		want     State
		says     string
		deadline time.Duration
	}{
		"nothing due":                              {want: Passed},
		"nothing due, another run":                 {runs: []Run{linting}, want: Passed},
		"nothing due, a plan run":                  {runs: []Run{planning}, want: Waiting, says: "slow", deadline: time.Hour},
		"nothing due, a skipped plan run":          {runs: []Run{ended(planning, "skipped")}, want: Passed},
		"nothing due, an error":                    {runs: []Run{planned}, report: erring, want: Failed},
		"no run yet":                               {needs: module, elapsed: 4 * time.Minute, want: Waiting, says: "modules/net", deadline: 5 * time.Minute},
		"no run at all":                            {needs: module, elapsed: 5 * time.Minute, want: TimedOut, says: "within 5 minutes"},
		"a run that may yet plan":                  {needs: module, runs: []Run{linting}, elapsed: 59 * time.Minute, want: Waiting, says: "lint", deadline: time.Hour},
		"a run that never ends":                    {needs: module, runs: []Run{linting}, elapsed: time.Hour, want: TimedOut, says: "after 60 minutes"},
		"a re-run":                                 {runs: []Run{begun(planning, 2*time.Hour)}, elapsed: 2 * time.Hour, want: Waiting, deadline: 3 * time.Hour},
		"a run dated in the future":                {runs: []Run{begun(planning, 9*time.Hour)}, elapsed: time.Hour, want: TimedOut},
		"runs that ended without a plan":           {needs: module, runs: []Run{ended(linting, "failure")}, want: Failed, says: "No plan covers modules/net"},
		"covered":                                  {needs: module, runs: []Run{planned}, report: clean, want: Passed},
		"covered, another run":                     {needs: module, runs: []Run{planned, linting}, report: clean, want: Passed},
		"covered, another run failed":              {needs: module, runs: []Run{planned, ended(linting, "failure")}, report: clean, want: Passed},
		"covered, another plan run":                {needs: module, runs: []Run{planned, planning}, report: clean, want: Waiting, deadline: time.Hour},
		"covered, the run was cancelled":           {needs: module, runs: []Run{ended(planned, "cancelled")}, report: clean, want: Failed, says: "cancelled"},
		"covered, an unheard-of conclusion":        {needs: module, runs: []Run{ended(planned, "novel")}, report: clean, want: Failed},
		"an error before the last plan":            {runs: []Run{planned, planning}, report: erring, want: Failed, says: "slow", deadline: time.Hour},
		"an error and a wait that ran out":         {runs: []Run{planned, planning}, report: erring, elapsed: time.Hour, want: Failed, says: "timed out"},
		"a warning":                                {runs: []Run{planned}, report: with(finding.Finding{Severity: finding.Warning}), want: Passed},
		"an accepted error":                        {runs: []Run{planned}, report: with(finding.Finding{Severity: finding.Error, Accepted: &finding.Acceptance{}}), want: Passed},
		"a failed plan":                            {runs: []Run{planned}, report: report{Plans: []checks.PlanSummary{{Failed: true}}}, want: Failed},
		"an unreadable artifact":                   {runs: []Run{planned}, report: report{Problems: []finding.Text{finding.Textf("x")}}, want: Failed},
		"a plan whose root is unclear":             {needs: module, runs: []Run{planned}, report: report{Plans: []checks.PlanSummary{{}}}, want: Failed},
		"a targeted plan":                          {needs: module, runs: []Run{planned}, report: report{Plans: []checks.PlanSummary{{Root: "modules/net", Incomplete: "targeted"}}}, want: Failed, says: "targeted"},
		"covered, another workflow lost its plans": {needs: module, runs: []Run{planned, {Plans: true, Lost: true, Conclusion: "success"}}, report: clean, want: Failed, says: "has none"},
		"a root that another root only uses":       {needs: []Need{{Folders: []string{"modules/net"}, Reach: Root}}, runs: []Run{planned}, report: clean, want: Failed},
	} {
		t.Run(name, func(t *testing.T) {
			facts := Facts{Now: start.Add(c.elapsed), Since: start, Config: config.Default(), Runs: c.runs, Scope: Scope{Needs: c.needs}, Report: &c.report}
			got := Decide(facts)
			words := finding.Sentences(slices.Concat(got.Problems, got.Waits)...).String()
			if got.State != c.want || !strings.Contains(words, c.says) {
				t.Errorf("got state %d, %q; want %d, %q", got.State, words, c.want, c.says)
			}
			if waits := len(got.Waits) > 0; waits != (c.deadline > 0) || waits && !got.Deadline.Equal(start.Add(c.deadline)) {
				t.Errorf("waits for %q until %s, want until %s after the start", got.Waits, got.Deadline, c.deadline)
			}

			facts.Config.Mode, c.report.ReportOnly = config.Report, true
			want := min(c.want, Tolerated)
			if c.deadline > 0 {
				want = Waiting
			}
			if got := Decide(facts); got.State != want {
				t.Errorf("under mode: report, got state %d, want %d", got.State, want)
			}
		})
	}
}

func TestSelectionOfRuns(t *testing.T) {
	pull := &hub.Pull{Number: 7, Head: hub.Branch{Ref: "topic", Repo: hub.Repository{ID: 1}}}
	for name, c := range map[string]struct {
		newer func(*hub.Run)
		twins int
		want  string
	}{
		"the newest of a workflow":     {newer: func(*hub.Run) {}, want: "[2]"},
		"one of each workflow":         {newer: func(r *hub.Run) { r.WorkflowID = 9 }, want: "[1 2]"},
		"not a skipped one":            {newer: func(r *hub.Run) { r.Conclusion = "skipped" }, want: "[1]"},
		"not a cancelled one":          {newer: func(r *hub.Run) { r.Conclusion = "cancelled" }, want: "[1]"},
		"a twin's, though cancelled":   {newer: func(r *hub.Run) { r.Conclusion = "cancelled" }, twins: 1, want: "[2 1]"},
		"not the push's":               {newer: func(r *hub.Run) { r.Event = "push" }, want: "[1]"},
		"not another branch's":         {newer: func(r *hub.Run) { r.HeadBranch = "copy" }, want: "[1]"},
		"not another fork's":           {newer: func(r *hub.Run) { r.WorkflowID, r.HeadRepository.ID = 9, 2 }, want: "[1]"},
		"not a scheduled one":          {newer: func(r *hub.Run) { r.WorkflowID, r.Event = 9, "schedule" }, want: "[1]"},
		"both when a twin may own one": {newer: func(*hub.Run) {}, twins: 1, want: "[2 1]"},
		"its own when that is known":   {newer: func(r *hub.Run) { r.PullRequests = []struct{ Number int }{{7}} }, twins: 1, want: "[2]"},
	} {
		t.Run(name, func(t *testing.T) {
			older := hub.Run{ID: 1, WorkflowID: 5, Event: "pull_request", HeadBranch: "topic", HeadRepository: pull.Head.Repo}
			newer := older
			newer.ID = 2
			c.newer(&newer)
			var ids []int64
			for _, run := range (Selection{Config: config.Default(), Pull: pull, Twins: c.twins}).Runs([]hub.Run{older, newer}) {
				ids = append(ids, run.ID)
			}
			if got := fmt.Sprint(ids); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAcceptInAMergeGroup(t *testing.T) {
	list := strings.Fields
	records := []marker.Acceptance{
		{Finding: "one", Rule: "data-loss", Roots: list("dev prod"), Addresses: list("a.x")},
		{Finding: "two", Rule: "data-loss", Roots: list("prod"), Addresses: list("a.y")},
	}
	for name, c := range map[string]struct {
		f             finding.Finding
		pull, inGroup bool
	}{
		"the same ID":         {finding.Finding{ID: "one"}, true, true},
		"one of its roots":    {finding.Finding{Rule: "data-loss", Roots: list("dev"), Addresses: list("a.x")}, false, true},
		"two records as one":  {finding.Finding{Rule: "data-loss", Roots: list("prod"), Addresses: list("a.x a.y")}, false, true},
		"a further root":      {finding.Finding{Rule: "data-loss", Roots: list("dev prod"), Addresses: list("a.y")}, false, false},
		"a further address":   {finding.Finding{Rule: "data-loss", Roots: list("prod"), Addresses: list("a.x a.z")}, false, false},
		"another workspace":   {finding.Finding{Rule: "data-loss", Roots: list("prod"), Labels: list("eu"), Addresses: list("a.x")}, false, false},
		"another rule":        {finding.Finding{Rule: "grant-lost", Roots: list("prod"), Addresses: list("a.x")}, false, false},
		"no address":          {finding.Finding{Rule: "data-loss", Roots: list("prod")}, false, false},
		"never a failed plan": {finding.Finding{ID: "one", Explains: []finding.Ref{{Rule: "plan-failed"}}}, false, false},
	} {
		report := &checks.Report{Findings: []finding.Finding{c.f}}
		for group, want := range map[bool]bool{false: c.pull, true: c.inGroup} {
			if got := Accept(report, records, group).Findings[0].Accepted != nil; got != want {
				t.Errorf("%s, in a group %v: accepted is %v", name, group, got)
			}
		}
		if report.Findings[0].Accepted != nil {
			t.Errorf("%s: the report, which may be cached, was changed", name)
		}
	}
}
