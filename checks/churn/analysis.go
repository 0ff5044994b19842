package churn

import (
	"slices"

	"steadyplan/checks/rule"
)

// analysis is what missing-move, index-shift and positional-key know about one plan.
type analysis struct {
	moves, shifts, positional []*cause
	groups                    repeatGroups
}

func analyse(run *rule.Run) *analysis {
	pairs, known := sortPairs(run.Head, run.Matches.Pairs)
	a := &analysis{moves: moveCauses(run.Head, pairs), shifts: shiftCauses(run.Head, pairs, known), groups: known}
	a.positional = positionalCauses(run, known, a.shifts)
	for _, c := range slices.Concat(a.moves, a.shifts, a.positional) {
		c.run = run
	}
	return a
}

type mended struct{}

// mendAll gives every cause in the review its remedy. It does so once, since the plans that share a module share its fix.
func mendAll(review *rule.Review) {
	rule.Overall(review, func(review *rule.Review) *mended {
		f := &fixer{Review: review, solved: map[string]*attempt{}}
		var moves []*cause
		for _, run := range review.Runs {
			if run.Head != nil {
				moves = append(moves, f.mendLists(run)...)
			}
		}
		f.mendMoves(moves)
		return &mended{}
	})
}

// fixer proposes the fixes of a review.
type fixer struct {
	*rule.Review
	// solved holds what came of each set of lists, for the other plans in which they shift.
	solved map[string]*attempt
}
