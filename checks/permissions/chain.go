package permissions

import (
	"cmp"
	"slices"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// findLosses goes down from the objects that the plan re-creates. What is lost takes its own children and grants along.
func (a *analysis) findLosses() []loss {
	candidates := slices.Concat(a.grants, a.children())
	index, gone := a.objectIndex, map[*plan.Change]*deletion{}
	for {
		losses := a.lossesIn(index, candidates)
		count := len(gone)
		for _, l := range losses {
			if gone[l.grant.Change] == nil && l.takesOthersAlong() {
				root := l.cause()
				gone[l.grant.Change] = &root
			}
		}
		if len(gone) == count {
			return a.oneForEach(losses)
		}
		index = &objectIndex{analysis: a, gone: gone}
	}
}

func (a *analysis) lossesIn(index *objectIndex, candidates []*grant) []loss {
	var losses []loss
	for _, g := range candidates {
		if !stays(g.Change) {
			continue
		}
		for _, u := range index.deletions(g) {
			if u.successor == nil && !u.switchedOff || u.objectRef.Fate == provider.GrantSurvives {
				continue
			}
			if l, lost := a.judge(g, u); lost {
				losses = append(losses, l)
			}
		}
	}
	return losses
}

// takesOthersAlong reports whether the whole resource is surely gone, or has to be re-created to work again.
func (l loss) takesOthersAlong() bool {
	row := l.grant.row
	return !l.doubtful && !l.switchedOff && !l.grant.Creates() && row.Inline == "" && (row.Child != nil || row.Parent)
}

// oneForEach keeps one account of a loss that several parents explain, as a zone and its resource group do for a record.
func (a *analysis) oneForEach(losses []loss) []loss {
	type subject struct {
		change *plan.Change
		// A grant has a loss for each object that it names, and a child has only one.
		row  *provider.Grant
		root *plan.Change
	}
	var kept []loss
	for _, accounts := range grouped(losses, func(l loss) subject {
		if l.grant.isChild() {
			return subject{change: l.grant.Change}
		}
		return subject{l.grant.Change, l.grant.row, l.cause().old}
	}) {
		if !accounts[0].grant.isChild() && !slices.ContainsFunc(accounts, func(l loss) bool { return l.root != nil }) {
			kept = append(kept, accounts...)
			continue
		}
		slices.SortStableFunc(accounts, func(x, y loss) int { return cmp.Compare(a.nearness(y, accounts), a.nearness(x, accounts)) })
		best := accounts[0]
		for _, other := range accounts {
			if other.root != nil && !slices.Contains(best.needs, other.old) {
				best.needs = append(best.needs, other.old)
			}
			if other.root == nil && !other.doubtful && best.root != nil && best.direct == nil {
				best.direct = &other
			}
		}
		kept = append(kept, best)
	}
	return kept
}

// nearness ranks the accounts of one loss: a sure one first, and then that of the innermost parent.
func (a *analysis) nearness(l loss, accounts []loss) int {
	if l.doubtful {
		return 0
	}
	rank := 1
	for _, other := range accounts {
		if waits, _ := a.graph.DependsOn(a.graph.Node(l.old.Address), a.graph.Node(other.old.Address)); waits && other.old != l.old {
			rank += 2
		}
	}
	if l.root != nil {
		rank++
	}
	return rank
}
