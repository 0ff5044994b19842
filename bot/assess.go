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
	"steadyplan/bot/memory"
	"steadyplan/bot/snapshot"
	"steadyplan/bot/suggest"
	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

// lateListings are the pauses before looking again at a finished run without artifacts. Old uploads show up late.
var lateListings = []time.Duration{time.Second, 2 * time.Second}

// assessment is one change, and what was found out about it. Making one writes nothing.
type assessment struct {
	sha string
	// pull is nil for a merge queue's commit, which has groupBase, groupBranch and target instead.
	pull                           *hub.Pull
	twins                          int
	memory                         marker.Pull
	groupBase, groupBranch, target string
	web                            hub.Repository

	head, base *snapshot.Snapshot
	// source is the head's, which the gate and the line comments share. layout is nil under a broken config.
	source *source.Repo
	layout *gate.Layout
	// baseID tells apart the bases that one head can have.
	baseID  string
	changed []string
	diff    suggest.Diff

	settings  config.Config
	artifacts []hub.Artifact
	// modules is set when a published module has changed, so that there is something to review even with no artifact.
	modules bool
	// emptyRun is set when a run has succeeded and lists no artifact.
	emptyRun bool
	reviewed gate.Reviewed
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
	a.settings = facts.Config
	if broken != nil && !a.mendsConfig() {
		facts.Report = &checks.Report{Problems: []finding.Text{finding.Textf(
			"%s on the default branch is broken: %s. Mend it in a pull request that changes nothing else, then comment %s here.",
			finding.Code(config.Path), broken, finding.Code("/recheck"))}}
		a.report, a.verdict = facts.Report, gate.Decide(facts)
		return t.store.Fault()
	}
	if err := t.withMemory(ctx, a, 0, func(memory.Room) error { return t.readScope(ctx, a, &facts) }); err != nil {
		return err
	}
	a.modules = facts.Modules

	for look := 0; ; look++ {
		if err := t.readRuns(ctx, a, &facts); err != nil {
			return err
		}
		plans, err := t.checkPlans(ctx, a, t.job.Kind == Rerun && look == 0)
		if err != nil {
			return err
		}
		facts.Binaries = a.layout.StandIns(plans.binaries)
		if facts.Report, err = t.withAcceptances(ctx, a, plans.report, since); err != nil {
			return err
		}
		if limit := t.store.Limit(); limit != nil && (len(facts.Needs) > 0 || a.modules) && len(facts.Report.Problems) == 0 {
			facts.Report.Problems = []finding.Text{finding.Textf("The source was not read in full: %s.", limit)}
		}
		if broken := a.brokenConfig(); broken != nil {
			facts.Report.Notes = append(slices.Clip(facts.Report.Notes), finding.Textf(
				"This change breaks %s: %s. Once it is merged, no pull request passes.", finding.Code(config.Path), broken))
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

// withMemory does work on the change's source, and on plans of the estimated size, once the memory for both is free.
func (t *task) withMemory(ctx context.Context, a *assessment, plans int64, work func(memory.Room) error) error {
	return t.memory.Spend(ctx, t.job.RepositoryID, plans+memory.OfSource(a.head.SourceBytes()), work)
}

func (t *task) readScope(ctx context.Context, a *assessment, facts *gate.Facts) error {
	a.layout = gate.NewLayout(a.head, a.source)
	a.layout.Publish(facts.Config)
	facts.Scope = a.layout.ScopeOf(a.changed, facts.Config.Roots)
	facts.VarFiles = a.layout.ChangedVarFiles(a.changed)
	if len(facts.Removed) == 0 {
		return nil
	}
	err := t.readBase(ctx, a)
	if err == nil && a.base != nil {
		before := gate.NewLayout(a.base, a.source.At(a.base))
		before.Publish(facts.Config)
		facts.ForgetModules(before)
	}
	return err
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
	return slices.Equal(a.changed, []string{config.Path}) && a.brokenConfig() == nil
}

// brokenConfig returns what is wrong with the config, if the change touches it.
func (a *assessment) brokenConfig() error {
	if !slices.Contains(a.changed, config.Path) {
		return nil
	}
	data, err := fs.ReadFile(a.head, config.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		_, err = config.Parse(data)
	}
	return err
}
