// Package finding holds what a rule reports, and the edits that mend it.
//
// It is part of the steadyplan program and is no public API.
package finding

import (
	"errors"
	"slices"
)

// PlanFailed is the id of the rule that reports Terraform's own errors.
const PlanFailed = "plan-failed"

// Severity says whether a finding blocks the merge. Only Error does.
type Severity string

// The severities, worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// Rank is 0 for an error and grows as a severity gets milder.
func (s Severity) Rank() int {
	switch s {
	case Error:
		return 0
	case Warning:
		return 1
	default:
		return 2
	}
}

// Location is a run of lines in the head. File is relative to the repository, and empty when the place is not known.
type Location struct {
	File    string
	Line    int
	EndLine int
}

// Finding is one cause under one rule. It holds no value of a plan that plan.Value.Shown would hide.
type Finding struct {
	// ID, Rule, Roots, Labels, Plans and Tool are set by checks.Run, and so is Severity unless the rule lowers it.
	ID       string
	Rule     string
	Severity Severity
	Roots    []string
	Labels   []string
	// Plans name the plans in which it came up, each by its root and label.
	Plans []string
	// Tool is the program that made the first of them: terraform, tofu or terragrunt.
	Tool string

	Location
	// Causes are the other places behind the finding, such as the list that lost an entry, likeliest first.
	Causes []Location

	// Addresses are full instance addresses, old and new.
	Addresses []string
	// AddressesOutsideID keeps the ID of a finding that earlier releases gave without addresses.
	AddressesOutsideID bool
	// Subject tells apart findings of a rule that share their addresses or have none, such as a variable's name.
	// It goes into the ID, so it holds no line and no value.
	Subject string

	// Summary says in one sentence what will happen and to whom, Detail why, and Advice what to do.
	Summary Text
	Detail  Text
	Advice  Text

	Moves  []Move
	Access []Access
	Chain  []Link
	// Keys are the for_each keys that the fix gives, in list order.
	Keys []string
	// Flags are shell-quoted arguments for terraform plan, where no edit can help. Apply ignores them beside a saved plan.
	Flags []string
	// Fix comes from package verify. Any other is dropped.
	Fix *Fix
	// Mend, if set, is called once every plan has been checked, one finding at a time, to set the fix and the advice.
	Mend func(*Finding) `json:"-"`
	// Evidence, if it was asked for, says why each pair of Moves is one object.
	// Withheld says why there is no fix.
	Evidence []Text
	Withheld string
	// Stale is set when the fix is withheld because the source is not the one that was planned.
	Stale bool

	// SavedBy lists state addresses whose move would prevent this finding; it then shares that move's fix.
	SavedBy []string
	// Explains names the findings that this one replaces.
	Explains []Ref
	// Accepted is set once a writer has accepted the finding, which then no longer blocks.
	Accepted *Acceptance
}

// Blocks reports whether the finding stops the merge.
func (f *Finding) Blocks() bool { return f.Severity == Error && f.Accepted == nil }

// ReportsFailure reports whether the finding says why a plan failed, itself or in place of Terraform's errors.
// That is a state of the plan and no opinion, so neither the config nor an acceptance clears it.
func (f *Finding) ReportsFailure() bool {
	return f.Rule == PlanFailed || slices.ContainsFunc(f.Explains, func(ref Ref) bool { return ref.Rule == PlanFailed })
}

// Message is the whole explanation.
func (f *Finding) Message() Text { return Sentences(f.Summary, f.Detail, f.Advice) }

// Move pairs an address in the state with the address that the same object has in the plan.
type Move struct{ From, To string }

// Effect is what happens to somebody's access.
type Effect string

// The effects, worst first.
const (
	Lost        Effect = "lost"
	BrieflyLost Effect = "briefly lost"
	Revoked     Effect = "revoked"
)

// Access is one row of the access table.
type Access struct {
	Who, Role, On string
	Effect        Effect
}

// Link is one step in a chain of replacements: From forces To to be replaced through To's attribute Via.
type Link struct{ From, To, Via string }

// Ref names another finding of the same plan.
type Ref struct{ Rule, Subject string }

// Acceptance records who cleared a finding, and why. On the command line neither is known.
type Acceptance struct{ By, Reason string }

// Withhold says why there is no fix. The reason finishes the sentence "No fix is offered:".
func (f *Finding) Withhold(reason error) {
	f.Fix, f.Withheld, f.Stale = nil, reason.Error(), f.Stale || errors.Is(reason, ErrStale)
	f.Advice = Sentences(f.Advice, Textf("No fix is offered: %s.", f.Withheld))
}

// ErrStale is the reason for which a finding is Stale.
var ErrStale = errors.New("the source is not the one that was planned. Update the branch and plan again")
