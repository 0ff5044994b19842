package permissions

import (
	"slices"

	"steadyplan/checks/match"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
)

// Unmovable returns the pairs of grants that are right to be destroyed and created again, because their target or
// principal is too. A move would leave such a grant alone, and so lose it.
func Unmovable(in *rule.Input) []match.Pair {
	if len(in.Matches.Pairs) == 0 {
		return nil
	}
	a := analyse(in)
	var pairs []match.Pair
	for _, g := range a.grants {
		heir := in.Matches.MovedTo(g.Change)
		if heir == nil || g.row.Inline != "" || !g.Deletes() || !heir.Creates() {
			continue
		}
		if slices.ContainsFunc(a.lives.upheavals(g), func(u upheaval) bool {
			if u.heir == nil || u.doubtful || u.tie.Fate != provider.GrantLost || a.isSaved(u.old) || len(u.entries) < len(g.before().entries) {
				return false
			}
			waits, _ := a.graph.waitsFor(a.graph.node(heir.Address), a.graph.node(u.heir.Address))
			return waits
		}) {
			pairs = append(pairs, match.Pair{Old: g.Change, New: heir})
		}
	}
	return pairs
}
