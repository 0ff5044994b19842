package permissions

import (
	"slices"
	"sync"

	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// loss is a grant that does not outlive an object's re-creation, and is not written again afterwards.
type loss struct {
	deletion
	grant *grant
	why   lossReason
}

func (l loss) grantEntries() []grantEntry {
	grantEntries := make([]grantEntry, len(l.entries))
	for i, e := range l.entries {
		grantEntries[i] = grantEntry{l.grant.before(), e}
	}
	return grantEntries
}

// lossReason is why the apply does not bring a grant back.
type lossReason int

const (
	leftAlone lossReason = iota
	emptyUpdate
	writtenTooEarly
)

func (a *analysis) findLosses() []loss {
	var losses []loss
	for _, g := range a.grants {
		for _, u := range a.objectIndex.deletions(g) {
			if u.successor == nil || u.objectRef.Fate == provider.GrantSurvives || !stays(g.Change) {
				continue
			}
			if l, lost := a.judge(g, u); lost {
				losses = append(losses, l)
			}
		}
	}
	return losses
}

func (a *analysis) lostGrants() []finding.Finding {
	type cause struct {
		grant, object   graph.Node
		why             lossReason
		doubtful, saved bool
	}
	groups := grouped(a.losses(), func(l loss) cause {
		return cause{a.graph.Node(l.grant.Address), a.graph.Node(l.old.Address), l.why, l.doubtful, a.isSaved(l.old)}
	})
	findings := make([]finding.Finding, len(groups))
	// The fixes are made all at once, since those of one block have to be one.
	advised := sync.OnceValue(func() []finding.Finding { return newFixer(a).mend(findings, groups) })
	for i, group := range groups {
		findings[i] = a.describeLoss(group)
		findings[i].Mend = func(f *finding.Finding) {
			own := advised()[i]
			f.Advice, f.Flags, f.Fix, f.Stale, f.Withheld = own.Advice, own.Flags, own.Fix, own.Stale, own.Withheld
		}
	}
	return append(findings, a.unknownGrantsLeftAlone()...)
}

// judge decides whether the apply writes a grant again once its object is back.
func (a *analysis) judge(g *grant, u deletion) (loss, bool) {
	l := loss{deletion: u, grant: g}
	l.doubtful = l.doubtful || u.objectRef.Fate == provider.GrantMayBeLost
	if g.Actions.NoOp() {
		return l, true
	}
	// Whoever is dropped from the grant loses nothing more.
	l.entries = slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool { return a.unwanted(grantEntry{g.before(), e}) })
	if len(l.entries) == 0 {
		return l, false
	}
	if g.Actions.Update() {
		if prediction := a.rewrite(g); prediction != changes {
			l.why, l.doubtful = emptyUpdate, l.doubtful || prediction == unforeseeable
			return l, true
		}
	}
	waits, sure := a.graph.DependsOn(a.graph.Node(g.Address), a.graph.Node(u.successor.Address))
	if waits || !sure || g.Reason == "replace_by_triggers" && a.Head.Block(g.Address) == nil || !g.after().keeps(g.before()) {
		return l, false
	}
	// An update starts at once, long before the new object is there. A replacement may just come late enough.
	l.why, l.doubtful = writtenTooEarly, l.doubtful || g.Creates() || a.Head.Block(g.Address) == nil
	return l, true
}

func (s *state) keeps(old *state) bool {
	return s.target.name == old.target.name && s.target.agrees(old.target)
}

// rewrite tells whether a planned update will reach the provider with a new list of entries.
// Terraform drops an update whose unknown values all come back as they were.
func (a *analysis) rewrite(g *grant) prediction {
	if g.row.Unique && g.row.Inline == "" || g.row.Destroy == provider.RemovesListed {
		// An update cannot create an object of its own, and of a list it may send only the difference.
		return comesBack
	}
	result := comesBack
	contents := g.contents()
	for _, attribute := range g.After.Names() {
		planned := g.After.Attr(attribute)
		switch holdsEntries := slices.Contains(contents, attribute); {
		case holdsEntries && planned.HasUnknown():
			result = max(result, a.foresee(g.Change, attribute))
		case planned.HasUnknown() || same(g.Before.Attr(attribute), planned):
		case holdsEntries:
			return changes
		case g.row.Inline == "":
			result = max(result, unforeseeable)
		}
	}
	return result
}

func (a *analysis) describeLoss(group []loss) finding.Finding {
	first := group[0]
	var grants, olds, successors []*plan.Change
	var grantEntries []grantEntry
	for _, l := range group {
		grants, olds, successors = append(grants, l.grant.Change), append(olds, l.old), append(successors, l.successor)
		grantEntries = append(grantEntries, l.grantEntries()...)
	}
	f := finding.Finding{
		Severity: warnIf(first.doubtful), Location: a.locate(first.grant.Address), Causes: a.locations(append(a.upstream(first.successor), successors...)...),
		Addresses: addressesOf(slices.Concat(grants, olds, successors)...), Access: accessRows(grantEntries, finding.Lost), SavedBy: a.savedBy(olds),
	}
	modal, until := "", "until a second apply"
	if first.doubtful {
		modal = "may"
	}
	if first.objectRef.Unnoticed {
		until = "until the grant is re-created"
	}
	f.Summary = whoLoses(f.Access, modal, until)

	event := finding.Textf("%s is replaced", subject(olds))
	if first.old != first.successor {
		event = finding.Textf("%s is destroyed and created again as %s", subject(olds), subject(successors))
	}
	effect := "its grants go with it"
	switch {
	case first.objectRef.Fate == provider.GrantMayBeLost:
		effect = "its grants may not outlive that"
	case first.objectRef.Principal:
		effect = "grants to the old one do not pass to the new one"
	}
	format := map[lossReason]string{
		leftAlone:       "The plan leaves %s alone.",
		emptyUpdate:     "The planned update of %s will not write it again: nothing in the grant really changes.",
		writtenTooEarly: "Nothing makes %s wait for the new one.",
	}[first.why]
	if first.why == emptyUpdate && first.doubtful {
		format = "Terraform drops the planned update of %s if its unknown value comes back the same."
	}
	f.Detail = finding.Sentences(finding.Textf("%s, and %s.", event, effect), finding.Textf(format, subject(grants)))
	return f
}

// upstream returns a replacement and then those that force it, so that a comment can go where the change was made.
func (a *analysis) upstream(change *plan.Change) []*plan.Change {
	chain := []*plan.Change{change}
	for i := 0; i < len(chain) && a.Head != nil; i++ {
		for _, path := range chain[i].ReplacePaths {
			for _, parent := range a.Matches.Sources(chain[i], path) {
				if parent.Creates() && !slices.Contains(chain, parent) {
					chain = append(chain, parent)
				}
			}
		}
	}
	return chain
}
