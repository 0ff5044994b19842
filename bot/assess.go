package bot

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"steadyplan/bot/gate"
	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
	"steadyplan/bot/snapshot"
	"steadyplan/bot/suggest"
	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
)

// lateListings are the pauses before looking again at a finished run without artifacts. Old uploads show up late.
var lateListings = []time.Duration{time.Second, 2 * time.Second}

// assessment is one change, and what was found out about it. Making one writes nothing.
type assessment struct {
	sha string
	// pull is nil for a merge queue's commit, which has groupBase and groupBranch instead.
	pull                   *hub.Pull
	twins                  int
	memory                 marker.Pull
	groupBase, groupBranch string
	web                    hub.Repository

	head, base *snapshot.Snapshot
	// baseID tells apart the bases that one head can have.
	baseID  string
	changed []string
	diff    suggest.Diff

	artifacts []hub.Artifact
	// emptyRun is set when a run has succeeded and lists no artifact.
	emptyRun bool
	report   *checks.Report
	verdict  gate.Verdict
}

func (t *task) assess(ctx context.Context, a *assessment, since time.Time) error {
	if err := t.readChange(ctx, a); err != nil {
		return err
	}
	facts := gate.Facts{Since: since, Circumstances: a.circumstances()}
	var broken, err error
	if facts.Config, broken, err = t.readConfig(ctx, a.web.DefaultBranch); err != nil {
		return err
	}
	if broken != nil && !a.mendsConfig() {
		facts.Report = &checks.Report{Problems: []finding.Text{finding.Textf(
			"%s on the default branch is broken: %s. Mend it in a pull request that changes nothing else, then comment %s here.",
			finding.Code(config.Path), broken, finding.Code("/recheck"))}}
		a.report, a.verdict = facts.Report, gate.Decide(facts)
		return t.store.Fault()
	}
	facts.Needs = gate.Needs(a.head, a.changed, facts.Config.Roots)

	for look := 0; ; look++ {
		if err := t.readRuns(ctx, a, &facts); err != nil {
			return err
		}
		if facts.Report, err = t.checkPlans(ctx, a, facts.Config, t.job.Kind == Rerun && look == 0); err != nil {
			return err
		}
		if facts.Report, err = t.withAcceptances(ctx, a, facts.Report); err != nil {
			return err
		}
		if limit := t.store.Limit(); limit != nil && len(facts.Needs) > 0 && len(facts.Report.Problems) == 0 {
			facts.Report.Problems = []finding.Text{finding.Textf("The source was not read in full: %s.", limit)}
		}
		facts.Now = t.clock.Now()
		a.report, a.verdict = facts.Report, gate.Decide(facts)
		if mayBeLate := a.verdict.Uncovered && a.emptyRun; !mayBeLate || look == len(lateListings) {
			return t.store.Fault()
		}
		if err := t.clock.Sleep(ctx, lateListings[look]); err != nil {
			return err
		}
	}
}

func (a *assessment) circumstances() gate.Circumstances {
	if a.pull == nil {
		return gate.Circumstances{MergeGroup: true}
	}
	return gate.Circumstances{
		Fork: a.pull.FromFork(), Dependabot: a.pull.User.Login == "dependabot[bot]", Draft: a.pull.Draft,
		Conflict: a.pull.Mergeable != nil && !*a.pull.Mergeable,
	}
}

// readConfig reads the default branch, which an author cannot change. With a broken config come the defaults.
func (t *task) readConfig(ctx context.Context, defaultBranch string) (settings config.Config, broken, err error) {
	data, err := t.repo.ReadFile(ctx, config.Path, defaultBranch)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return config.Default(), nil, nil
	case errors.Is(err, hub.ErrNoSmallFile):
		return config.Default(), err, nil
	case err != nil:
		return config.Default(), nil, err
	}
	if settings, broken = config.Parse(data); broken != nil {
		return config.Default(), broken, nil
	}
	return settings, nil, nil
}

// mendsConfig lets through the one change without which a broken config would block every merge for ever.
func (a *assessment) mendsConfig() bool {
	if !slices.Equal(a.changed, []string{config.Path}) {
		return false
	}
	data, err := fs.ReadFile(a.head, config.Path)
	if err == nil {
		_, err = config.Parse(data)
	}
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

func (t *task) readRuns(ctx context.Context, a *assessment, facts *gate.Facts) error {
	runs, err := t.repo.Runs(ctx, a.sha)
	if err != nil {
		return err
	}
	var current []hub.Run
	for _, run := range runs {
		a.memory.Seen = max(a.memory.Seen, run.ID)
		if run.ID > a.memory.Stale {
			current = append(current, run)
		}
		if a.pull == nil && a.groupBranch == "" {
			a.groupBranch = run.HeadBranch
		}
	}
	facts.BaseChanged = len(current) < len(runs)
	facts.Runs, a.artifacts, a.emptyRun = nil, nil, false
	selection := gate.Selection{Config: facts.Config, Pull: a.pull, Twins: a.twins}
	for _, run := range selection.Runs(current) {
		listed, err := t.repo.Artifacts(ctx, run.ID)
		if err != nil {
			return err
		}
		artifacts, seen := selection.Artifacts(run, listed)
		facts.Runs, a.artifacts = append(facts.Runs, seen), append(a.artifacts, artifacts...)
		a.emptyRun = a.emptyRun || seen.Conclusion == "success" && len(listed) == 0
	}
	return nil
}

// withAcceptances returns a copy of the report in which what writers accepted is marked.
func (t *task) withAcceptances(ctx context.Context, a *assessment, report *checks.Report) (*checks.Report, error) {
	var pulls []int
	var err error
	switch {
	case len(report.Findings) == 0:
	case a.pull != nil:
		pulls = []int{a.pull.Number}
	default:
		if pulls, err = t.groupMembers(ctx, a); err != nil {
			return nil, err
		}
	}
	var records []marker.Acceptance
	for _, pull := range pulls {
		comments, err := t.repo.Comments(ctx, pull)
		if err != nil {
			return nil, err
		}
		for _, comment := range comments {
			if record := marker.ParseComment(comment.Body).Accepted; record != nil && comment.Ours && !t.repo.Edited(ctx, comment) {
				records = append(records, *record)
			}
		}
	}
	return gate.Accept(report, records, a.pull == nil), nil
}
