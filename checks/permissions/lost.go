package permissions

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// loss is a grant or child that does not outlive an object's re-creation, and is not written again afterwards.
type loss struct {
	deletion
	grant *grant
	why   lossReason
	// needs are the lost parents, which must be there again before this can be re-created.
	needs []*plan.Change
	// direct is the same loss as the doing of a replaced object, where the deletion is that of a lost one.
	direct *loss
}

// namesFromID is empty unless an unknown name replaces the grant or child.
func (l loss) namesFromID() []provider.NameFromID {
	if l.grant.isChild() && !provider.For(l.grant.Address.Type).Forces(strings.ReplaceAll(l.objectRef.From, ".0.", ".")) {
		return nil
	}
	return l.objectRef.NamesFromID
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
	// blocksDelete is for a child that keeps its parent from being deleted.
	blocksDelete
)

// lostFinding is a finding of grant-lost or child-lost.
type lostFinding struct {
	finding.Finding
	child bool
}

func (a *analysis) describeLosses() []lostFinding {
	type cause struct {
		grant, object, root    graph.Node
		why                    lossReason
		child, doubtful, saved bool
	}
	groups := grouped(a.losses(), func(l loss) cause {
		if l.why == blocksDelete {
			// It is the parent's delete that fails, however many children it has.
			return cause{object: a.graph.Node(l.old.Address), why: l.why}
		}
		root := l.cause().old
		return cause{
			a.graph.Node(l.grant.Address), a.graph.Node(l.old.Address), a.graph.Node(root.Address), l.why,
			l.grant.isChild(), l.doubtful, a.savesLoss(l),
		}
	})
	findings, both := make([]finding.Finding, len(groups)), make([]lostFinding, len(groups))
	// The fixes are made all at once, since those of one block, or of a parent and its child, have to be one.
	advised := sync.OnceValue(func() []finding.Finding { return newFixer(a).mend(findings, groups) })
	for i, group := range groups {
		findings[i] = a.describeLoss(group)
		findings[i].Mend = func(f *finding.Finding) {
			own := advised()[i]
			f.Advice, f.Flags, f.Fix, f.Stale, f.Withheld = own.Advice, own.Flags, own.Fix, own.Stale, own.Withheld
		}
		both[i] = lostFinding{findings[i], group[0].grant.isChild()}
	}
	return both
}

func (a *analysis) savesLoss(l loss) bool { return !l.switchedOff && a.isSaved(l.cause().old) }

func (a *analysis) lostFindings(children bool) []finding.Finding {
	var findings []finding.Finding
	for _, f := range a.lost() {
		if f.child == children {
			findings = append(findings, f.Finding)
		}
	}
	return findings
}

func (a *analysis) lostChildren() []finding.Finding { return a.lostFindings(true) }

func (a *analysis) lostGrants() []finding.Finding {
	return append(a.lostFindings(false), a.unknownGrantsLeftAlone()...)
}

// judge decides whether the apply writes a grant again once its object is back.
func (a *analysis) judge(g *grant, u deletion) (loss, bool) {
	l := loss{deletion: u, grant: g}
	l.doubtful = l.doubtful || u.objectRef.Fate == provider.GrantMayBeLost
	switch {
	case g.isChild():
		return a.judgeChild(l)
	case g.Actions.NoOp():
		return l, true
	}
	// Whoever is dropped from the grant loses nothing more.
	l.entries = slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool { return a.unwanted(grantEntry{g.before(), e}) })
	if len(l.entries) == 0 {
		return l, false
	}
	if u.switchedOff {
		// Writing it again is no help while it names the same principal.
		l.entries = slices.DeleteFunc(l.entries, func(e entry) bool {
			return !slices.ContainsFunc(g.after().entries, func(next entry) bool { return next.who.key() == e.who.key() })
		})
		l.doubtful = l.doubtful || g.after().presumed
		return l, len(l.entries) > 0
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

// sides are the changes that a group of losses is about. The olds and their successors are those that the plan re-creates.
type sides struct{ grants, olds, successors, between []*plan.Change }

func sidesOf(group []loss) sides {
	var s sides
	for _, l := range group {
		root := l.cause()
		s.grants, s.olds, s.successors = append(s.grants, l.grant.Change), append(s.olds, root.old), append(s.successors, cmp.Or(root.successor, root.old))
		if l.root != nil {
			s.between = append(s.between, l.old)
		}
	}
	return s
}

func (s sides) event() finding.Text {
	event := finding.Textf("%s is replaced", subject(s.olds))
	if s.olds[0] != s.successors[0] {
		event = finding.Textf("%s is destroyed and created again as %s", subject(s.olds), subject(s.successors))
	}
	if s.between != nil {
		event = finding.Textf("%s, so %s is lost too", event, subject(s.between))
	}
	return event
}

func (a *analysis) describeLoss(group []loss) finding.Finding {
	first, sides := group[0], sidesOf(group)
	f := finding.Finding{
		Severity: warnIf(first.doubtful), Location: a.locate(first.grant.Address),
		Causes:    a.locations(append(a.upstream(sides.successors[0]), sides.successors...)...),
		Addresses: addressesOf(slices.Concat(sides.grants, sides.olds, sides.successors)...),
	}
	if !first.switchedOff {
		f.SavedBy = a.savedBy(sides.olds)
	}
	if first.grant.isChild() {
		describeChildLoss(&f, group)
	} else {
		describeGrantLoss(&f, group)
	}
	return f
}

func describeGrantLoss(f *finding.Finding, group []loss) {
	first, sides := group[0], sidesOf(group)
	var grantEntries []grantEntry
	for _, l := range group {
		grantEntries = append(grantEntries, l.grantEntries()...)
	}
	f.Access = accessRows(grantEntries, finding.Lost)
	modal, until := "", "until a second apply"
	if first.doubtful {
		modal = "may"
	}
	if first.switchedOff {
		f.Summary = whoLoses(f.Access, modal, "for good")
		f.Detail = finding.Textf("The update of %s switches off its %s identity, which deletes that principal. "+
			"The plan still shows its old id, so %s goes on naming it.", subject(sides.olds), finding.Code(first.objectRef.While[1]), subject(sides.grants))
		return
	}
	if first.objectRef.Unnoticed || first.cause().objectRef.Unnoticed {
		until = "until the grant is re-created"
	}
	f.Summary = whoLoses(f.Access, modal, until)

	effect := "its grants go with it"
	switch {
	case first.objectRef.Fate == provider.GrantMayBeLost:
		effect = "its grants may not outlive that"
	case first.objectRef.Principal && first.root == nil:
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
	f.Detail = finding.Sentences(finding.Textf("%s, and %s.", sides.event(), effect), finding.Textf(format, subject(sides.grants)))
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
