package checks

import (
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// incomplete says why the plan does not cover its root. Where its JSON leaves that in doubt, the source settles it.
func (r *review) incomplete() string {
	p := r.Plan
	if !p.CoverageGuessed || r.Head == nil {
		return p.Incomplete
	}
	// The JSON shows no trace of for_each = toset([]), so such a block only seems to be left out.
	if slices.ContainsFunc(p.BlocksLeftOut(), func(block addrs.Address) bool { return !r.Head.MayHaveNone(block) }) {
		return p.Incomplete
	}
	if r.leavesOutInstance() {
		return "targeted"
	}
	return ""
}

// leavesOutInstance reports whether the source declares an instance that a whole plan would have to list.
// The plan was made from a test merge, in which the base branch may have taken away any block, or any entry of a list.
func (r *review) leavesOutInstance() bool {
	listed, blocks := map[string]bool{}, map[string]bool{}
	for _, change := range r.Plan.Changes {
		listed[change.Address.String()], blocks[change.Address.Block().String()] = true, true
	}
	for address := range r.Head.Declared() {
		if listed[address.String()] {
			continue
		}
		isNew := !blocks[address.Block().String()]
		if r.BaseRepo != nil {
			isNew = r.Base.Lacks(address)
		}
		if isNew || !r.Head.MayHaveNone(address) {
			return plannedFrom(r.Head)
		}
	}
	return false
}

// plannedFrom reports whether the source has every instance that the plan keeps, and none that it removes.
func plannedFrom(root *source.Root) bool {
	return !slices.ContainsFunc(root.Plan.Changes, func(change *plan.Change) bool { return !root.Agrees(change) })
}
