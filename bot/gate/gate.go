// Package gate decides whether a change passes, fails or waits. It uses no network and no clock.
//
// It is part of the steadyplan program and is no public API.
package gate

import (
	"slices"
	"time"

	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
)

// startTimeout ends the wait when no run has started at all.
const startTimeout = 5 * time.Minute

// State is the answer, from best to worst.
type State int

// The states. Tolerated is a failure under mode: report.
const (
	Passed State = iota
	Tolerated
	Waiting
	TimedOut
	Failed
)

// Facts are what is known about a change at one moment.
type Facts struct {
	Now time.Time
	// Since is when the bot began to look for the change's plans.
	Since  time.Time
	Config config.Config
	Runs   []Run
	Scope
	// Binaries are the binary saved plans among the artifacts, for each of which a readable plan must stand in.
	Binaries []Need
	// VarFiles have changed.
	VarFiles []VarFile
	// Report covers the plans that have arrived. Its Problems include those that could not be read.
	Report *checks.Report
	Circumstances
}

// Run is a workflow run that counts for the change.
type Run struct {
	Name string
	// Plans is set for a run that is known to plan: its workflow is listed, or it has or had a matching artifact.
	Plans bool
	// Lost is set when the workflow had plans for this commit, and this run has none.
	Lost bool
	// Conclusion is empty until the run has ended.
	Conclusion string
	Started    time.Time
}

func (r Run) pending() bool { return r.Conclusion == "" }

func (r Run) failed() bool {
	return !slices.Contains([]string{"", "success", "neutral", "skipped"}, r.Conclusion)
}

// Circumstances change no verdict, but explain why a plan may be missing.
type Circumstances struct {
	Fork, Dependabot, Draft, Conflict, MergeGroup bool
	// BaseChanged is set when runs were passed over because they planned against another base branch.
	BaseChanged bool
}

// Verdict is the decision.
type Verdict struct {
	State State
	// Problems say what the report could not cover, and what to do next.
	Problems []finding.Text
	// Notes name the Terraform that changed and that no plan is asked for.
	Notes []finding.Text
	// Waits say what is still to come, until Deadline at the latest. A change can fail while it has some.
	Waits    []finding.Text
	Deadline time.Time
	// Covered is set when no plan is missing, so that only a plan run can change the verdict.
	Covered bool
	// Uncovered is set when a plan is missing that should be there by now.
	Uncovered bool
	// Complete is set when every plan is in and was checked, so that a finding that is absent is really gone.
	Complete bool
}

// Decide gives the verdict.
func Decide(facts Facts) Verdict {
	verdict := Verdict{Notes: facts.exemptions()}
	if len(facts.Binaries) > 0 {
		verdict.Notes = append(verdict.Notes, binaryWarning(facts.Binaries))
	}
	unplanned := facts.unmet(slices.Concat(facts.Needs, facts.Binaries))
	varFiles, varFileProblems := facts.unplannedVarFiles()
	unmet := slices.Concat(unplanned, varFiles)
	verdict.Covered = len(unmet) == 0
	planFailed := slices.ContainsFunc(facts.Report.Plans, func(p checks.PlanSummary) bool { return p.Failed })
	var awaited []Run
	for _, run := range facts.Runs {
		// A failed plan is the better account of why its run failed.
		if explained := planFailed && run.Conclusion == "failure"; run.Plans && run.failed() && !explained {
			verdict.Problems = append(verdict.Problems, runFailed(run))
		} else if run.Lost && !run.pending() && !run.failed() {
			verdict.Problems, verdict.Uncovered = append(verdict.Problems, plansLost(run)), true
		}
		if run.pending() && (run.Plans || len(unmet) > 0) {
			awaited = append(awaited, run)
		}
	}
	failed := facts.Report.Blocks() || len(facts.Report.Problems) > 0 || len(verdict.Problems) > 0

	patience := facts.Config.Timeout
	noRun := len(facts.Runs) == 0 && len(unmet) > 0
	if noRun {
		patience = min(patience, startTimeout)
	}
	switch deadline := facts.waitingSince().Add(patience); {
	case (noRun || len(awaited) > 0) && facts.Now.Before(deadline):
		verdict.State, verdict.Waits, verdict.Deadline = Waiting, facts.waits(awaited, unmet), deadline
	case noRun:
		verdict.State = TimedOut
		verdict.Problems = append(verdict.Problems, facts.neverStarted(unmet, patience)...)
	case len(awaited) > 0:
		verdict.State = TimedOut
		verdict.Problems = append(verdict.Problems, neverFinished(awaited, unmet, patience))
	case len(unmet) > 0:
		failed, verdict.Uncovered = true, true
		verdict.Problems = slices.Concat(verdict.Problems, varFileProblems, facts.uncovered(unplanned))
	}
	verdict.Complete = len(verdict.Waits)+len(verdict.Problems)+len(facts.Report.Problems) == 0 && !planFailed

	switch reportOnly := facts.Config.Mode == config.Report; {
	case !reportOnly && failed:
		verdict.State = Failed
	case reportOnly && verdict.State != Waiting && (!verdict.Complete || hasErrors(facts.Report)):
		verdict.State = Tolerated
	}
	return verdict
}

func (f Facts) unmet(needs []Need) []Need {
	return slices.DeleteFunc(slices.Clone(needs), func(need Need) bool {
		return slices.ContainsFunc(f.Report.Plans, func(p checks.PlanSummary) bool { return p.Incomplete == "" && need.metBy(p) })
	})
}

// waitingSince starts the wait anew with each run or re-run.
func (f Facts) waitingSince() time.Time {
	since := f.Since
	for _, run := range f.Runs {
		if run.Started.After(since) && !run.Started.After(f.Now) {
			since = run.Started
		}
	}
	return since
}

func hasErrors(report *checks.Report) bool {
	return slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Blocks() })
}
