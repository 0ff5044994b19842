// Package rule says what a rule is and what it is given.
//
// It is part of the steadyplan program and is no public API.
package rule

import (
	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// Rule is one kind of finding. Its page is docs/rules/ID.md.
type Rule struct {
	ID       string
	Severity finding.Severity
	// Run does no I/O. Rules run one after another on an Input, and on several Inputs at once.
	Run func(*Input) []finding.Finding
}

// Input is one plan and all that is known around it.
type Input struct {
	// Plan.Root is set whenever the root is certain.
	Plan    *plan.Plan
	Matches *match.Result
	// Head is nil when there is no source or the root is unclear. Base is also nil for a new root, or with no base.
	Head, Base *source.Root
	// HeadRepo and BaseRepo are nil when they were not given.
	HeadRepo, BaseRepo *source.Repo
	// Peers are the other plans of the review. Only their Plan and Matches are safe to read while they are checked too.
	Peers []Peer
	// Earlier holds what the rules before this one found in the plan, for a fix that has to build on theirs.
	Earlier []finding.Finding

	shared map[any]any
}

// Peer is another plan of the same review.
type Peer struct {
	Plan    *plan.Plan
	Matches *match.Result
}

// Shared computes a T once for each Input, so that several rules can draw on one analysis.
func Shared[T any](in *Input, compute func(*Input) T) T {
	key := (*T)(nil)
	if value, ok := in.shared[key].(T); ok {
		return value
	}
	value := compute(in)
	if in.shared == nil {
		in.shared = map[any]any{}
	}
	in.shared[key] = value
	return value
}

// Locate points at the first line of a resource's block, or of the nearest module call that leads to it.
func (in *Input) Locate(address addrs.Address) finding.Location {
	if block := in.Head.Nearest(address); block != nil {
		return At(block.Syntax.DefRange())
	}
	return finding.Location{}
}

// At turns a range of the head into a location.
func At(where hcl.Range) finding.Location {
	return finding.Location{File: where.Filename, Line: where.Start.Line, EndLine: where.End.Line}
}
