package permissions

import (
	"slices"

	"steadyplan/checks/match"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
)

// Unmovable returns the pairs of grants and children that are right to be destroyed and created again, because their target or
// principal is too. A move would leave such a grant alone, and so lose it.
func Unmovable(in *rule.Run) []match.Pair {
	if len(in.Matches.Pairs) == 0 {
		return nil
	}
	a := analyse(in)
	var pairs []match.Pair
	for _, g := range slices.Concat(a.grants, a.children()) {
		successor := in.Matches.MovedTo(g.Change)
		if successor == nil || g.row.Inline != "" || !g.Deletes() || !successor.Creates() {
			continue
		}
		if slices.ContainsFunc(a.objectIndex.deletions(g), func(u deletion) bool {
			if u.successor == nil || u.doubtful || u.objectRef.Fate != provider.GrantLost || a.isSaved(u.old) || len(u.entries) < len(g.before().entries) {
				return false
			}
			if g.isChild() && (a.refusesDelete(u) || isAbandoned(u.old) || u.old.Actions.CreateBeforeDestroy()) {
				return false
			}
			waits, _ := a.graph.DependsOn(a.graph.Node(successor.Address), a.graph.Node(u.successor.Address))
			return waits
		}) {
			pairs = append(pairs, match.Pair{Old: g.Change, New: successor})
		}
	}
	return pairs
}
