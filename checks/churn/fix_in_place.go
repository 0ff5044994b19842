package churn

import (
	"fmt"
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/edit"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/verify"
)

// keepInPlace has the list rewritten so that nothing shifts. It returns nil where there is no such edit, as after most removals.
// With undo it may also take back a change that did nothing but reorder the list.
func (f *fixer) keepInPlace(g *listGroup, undo bool) *attempt {
	runs := []*rule.Run{g.run}
	kept, err := rekey.KeepInPlace(g.shifts(runs), runs)
	if err != nil || len(kept.Edits) == 0 || undo == (kept.Names || g.grows()) {
		return nil
	}
	// The same list shifts in every plan that reads it.
	for _, e := range kept.Edits[:min(1, len(kept.Edits))] {
		runs = union(runs, f.Readers(e.File))
	}
	if kept, err = rekey.KeepInPlace(g.shifts(runs), runs); err != nil {
		return nil
	}
	proposal := &verify.Proposal{Title: "Put the new entries last, so that the others keep their positions", Expect: *g.expect(runs, nil)}
	if kept.Names {
		proposal.Title = "Give each entry the name that its object has"
	} else if undo {
		proposal.Title = "Put the entries back in their old order"
	}
	proposal.Readdressed, proposal.Address, proposal.Follow, proposal.Restores = kept.Blocks, kept.Address, kept.Follow, true
	if proposal.Edits, err = edit.Tidy(f.HeadRepo, kept.Edits); err != nil {
		return nil
	}
	fix, err := verify.Fix(f.Review, proposal)
	if err != nil {
		return &attempt{err: fmt.Errorf("with the list rewritten so that nothing shifts, %w", err)}
	}
	return &attempt{fix: fix, runs: runs, inPlace: kept}
}

func (g *listGroup) shifts(runs []*rule.Run) map[*rule.Run][]rekey.Shift {
	shifts := map[*rule.Run][]rekey.Shift{}
	for _, run := range runs {
		for _, pair := range run.Matches.Pairs {
			if !g.covers(run, pair) {
				continue
			}
			// An entry may shift to a key that is free, which the matcher calls no shift.
			pair.Shifted = true
			for _, depth := range shiftedSteps(pair) {
				shifts[run] = append(shifts[run], rekey.Shift{From: addrs.PathOf(pair.Old.Address), To: addrs.PathOf(pair.New.Address), Depth: depth})
			}
		}
	}
	return shifts
}

func (g *listGroup) grows() bool {
	return slices.ContainsFunc(g.run.Plan.Changes, func(change *plan.Change) bool { return change.Actions.Create() && g.passes(g.run, change.Address) })
}
