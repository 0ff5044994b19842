package permissions

import (
	"slices"

	"steadyplan/checks/provider"
)

// removal is an entry that the apply takes away, if only for a while.
type removal struct {
	outcome outcome
	// by is the grant whose delete or update takes it.
	by *grant
	// grantEntry is the entry: as by had it, or in a race as its other holder wants it.
	grantEntry
	// rewriter is the grant that writes the entry again, if any does.
	rewriter *grant
	doubtful bool
}

type outcome int

const (
	// raced entries are written and removed in no fixed order, or in the wrong one.
	raced outcome = iota
	// interrupted entries are back when the apply ends.
	interrupted
	revoked
)

func (a *analysis) findRemovals() []removal {
	var removals []removal
	for _, g := range a.grants {
		switch {
		case g.Deletes() && g.row.Inline == "" && g.row.Destroy != provider.RemovesNothing:
			removals = append(removals, a.removedWith(g)...)
		case g.Actions.Update():
			for _, h := range g.before().grantEntries() {
				if a.unwanted(h) {
					removals = append(removals, removal{outcome: revoked, by: g, grantEntry: h})
				}
			}
		}
	}
	return removals
}

func (a *analysis) unwanted(h grantEntry) bool {
	return !h.denies && len(a.accessIndex.wanted(h, sameAccess)) == 0 && !a.accessIndex.mayBeWanted(h)
}

// removedWith sorts out the entries that go when a grant is destroyed.
func (a *analysis) removedWith(g *grant) []removal {
	old := g.before()
	if old == nil {
		return nil
	}
	// While its target or principal is gone, a grant is of no use. The new one can only follow the new object.
	idle := map[entry]bool{}
	for _, u := range a.objectIndex.deletions(g) {
		if g.Actions.CreateBeforeDestroy() && u.successor != nil && !u.doubtful {
			// The old grant's delete comes last, and finds the new object under the same name.
			continue
		}
		if u.objectRef.Fate != provider.GrantSurvives && (!u.objectRef.Principal || u.successor != nil || u.old.Creates()) {
			for _, e := range u.entries {
				idle[e] = true
			}
		}
	}
	if len(idle) > 0 && !slices.ContainsFunc(old.entries, func(e entry) bool { return !idle[e] }) {
		return nil
	}
	removals := a.racesWith(old)
	racing := map[slot]bool{}
	for _, r := range removals {
		racing[r.slot(sameAccess)] = true
	}
	for _, h := range old.grantEntries() {
		if idle[h.entry] || racing[h.slot(sameAccess)] || h.denies {
			continue
		}
		again := a.accessIndex.wanted(h, sameAccess)
		covered := slices.ContainsFunc(again, func(other grantEntry) bool {
			return !other.grant.Creates() || other.grant == g && g.Actions.CreateBeforeDestroy()
		})
		switch {
		case len(again) > 0 && !covered:
			removals = append(removals, removal{outcome: interrupted, by: g, grantEntry: h, rewriter: again[0].grant})
		case a.unwanted(h) && a.Matches.MovedTo(g.Change) == nil:
			removals = append(removals, removal{outcome: revoked, by: g, grantEntry: h})
		}
	}
	return removals
}

// racesWith returns the wanted entries that a delete takes along.
func (a *analysis) racesWith(old *state) []removal {
	g := old.grant
	if g.row.Unique {
		return nil
	}
	cleared, by := old.claims(), owned(g.row)
	if g.row.Destroy == provider.RemovesListed {
		cleared, by = old.grantEntries(), exactEntry
	}
	var removals []removal
	for _, h := range cleared {
		for _, other := range a.accessIndex.wanted(h, by) {
			if other.grant == g && !g.Actions.CreateBeforeDestroy() || other.grant.Actions.Forget() {
				continue
			}
			// A block that is gone no longer says which account or server it was for.
			elsewhere := a.providerOf(g.Address) == "" && g.row.Spelling != provider.GooglePath &&
				a.hasAliases(g.Provider) && a.Matches.MovedTo(g.Change) != other.grant.Change
			removals = append(removals, removal{
				outcome: raced, by: g, grantEntry: other, rewriter: other.grant, doubtful: other.presumed || other.vague() || elsewhere,
			})
		}
	}
	return removals
}

// vague reports whether the configuration gives the target a place that is not known yet.
func (s *state) vague() bool {
	g := s.grant
	return slices.ContainsFunc(g.row.Within, func(path string) bool {
		return s.read.one(path).unknown && g.analysis.sets(g.Address, attributesIn(path)[0])
	})
}
