package checks

import (
	"slices"
	"time"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

// Report is the result of a review, in a fixed order with errors first.
type Report struct {
	Plans    []PlanSummary
	Modules  []ModuleSummary
	Findings []finding.Finding
	// Problems say what could not be checked. A report that has one never passes.
	Problems []finding.Text
	// Notes are advice on the set-up, such as how to name a root. They change no verdict.
	Notes []finding.Text
	// ReportOnly is set under mode: report, where nothing blocks.
	ReportOnly bool
}

// PlanSummary describes one plan that was checked.
type PlanSummary struct {
	// Root is empty when it could not be told.
	Root   string
	Label  string
	Origin string
	// VarFiles are those that the plan names, relative to its root.
	VarFiles []string
	plan.Counts
	Time       time.Time
	Failed     bool
	Incomplete string
	// Folders are the root and the local modules that it uses.
	Folders []string
}

// Blocks reports whether a finding or a failed plan stops the merge. No config or acceptance clears a failed plan.
func (r *Report) Blocks() bool {
	if r.ReportOnly {
		return false
	}
	return slices.ContainsFunc(r.Plans, func(p PlanSummary) bool { return p.Failed }) ||
		slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Blocks() })
}
