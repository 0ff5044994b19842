package permissions

import (
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// overwrite is an entry in a slot that another grant owns, and does not list it in.
type overwrite struct {
	owner *grant
	grantEntry
	doubtful bool
}

func (a *analysis) conflicts() []finding.Finding {
	touched := map[string]bool{}
	for _, g := range a.grants {
		touched[g.row.Family] = touched[g.row.Family] || g.Creates() || g.Actions.Update()
	}
	var overwrites []overwrite
	for _, g := range a.grants {
		if touched[g.row.Family] && (g.row.Owns != provider.Additive || g.row.DropsRoleless) && g.after() != nil {
			overwrites = append(overwrites, a.overwrittenBy(g)...)
		}
	}
	type cause struct {
		owner    graph.Node
		doubtful bool
	}
	var findings []finding.Finding
	for _, group := range grouped(withoutEchoes(overwrites), func(o overwrite) cause { return cause{a.graph.Node(o.owner.Address), o.doubtful} }) {
		findings = append(findings, a.describeConflict(group))
	}
	return findings
}

func (a *analysis) overwrittenBy(owner *grant) []overwrite {
	s := owner.after()
	ignored := slices.ContainsFunc(owner.contents(), func(attribute string) bool { return a.Head.Block(owner.Address).Ignores(attribute) })
	if ignored && (owner.row.Inline != "" || !owner.Creates()) {
		return nil
	}
	listed, open := map[slot]bool{}, false
	for _, h := range s.grantEntries() {
		listed[h.slot(exactEntry)], open = true, open || h.unknown()
	}
	var competitors []grantEntry
	for _, claim := range s.claims() {
		if owner.row.Owns != provider.Additive {
			competitors = append(competitors, a.accessIndex.wanted(claim, owned(owner.row))...)
		}
		if owner.row.Owns != provider.OwnsTarget && owner.dropsRoleless() {
			competitors = append(competitors, a.accessIndex.at(claim, keyFields{role: true}, slot{target: s.target.name})...)
		}
	}
	var overwrites []overwrite
	writes := owner.writes()
	for _, competitor := range competitors {
		other := competitor.grant
		spared, maySpare := s.spares(competitor.who)
		if spared || other.Change == owner.Change || !stays(other.Change) || !writes && !other.writes() {
			continue
		}
		unknown := open || competitor.unknown()
		// An unknown list may well name an additive grant's entry, as it must for the two to agree.
		if listed[competitor.slot(exactEntry)] && !unknown || open && owner.row.Owns == provider.OwnsPrincipal && other.row.Owns == provider.Additive {
			continue
		}
		// Only the source shows whether ignore_changes takes an unchanged list out of play.
		unseen := owner.row.Inline != "" && !owner.Actions.Update() && a.Head.Block(owner.Address) == nil
		overwrites = append(overwrites, overwrite{owner, competitor, unknown || unseen || maySpare || s.vague() || competitor.vague() || s.presumed || competitor.presumed})
	}
	return overwrites
}

// writes reports whether the change is what brings the grant's entries about, so that an old clash is not blamed on it.
func (g *grant) writes() bool {
	if g.Actions.NoOp() {
		return false
	}
	if g.before() == nil || g.Creates() && g.row.Inline == "" {
		return true
	}
	return slices.ContainsFunc(g.contents(), func(attribute string) bool {
		return !same(g.before().read(attribute), g.after().read(attribute))
	})
}

// withoutEchoes keeps one side where two owners overwrite each other: the one that the change brings in.
func withoutEchoes(overwrites []overwrite) []overwrite {
	pairs := map[[2]*grant]bool{}
	for _, o := range overwrites {
		pairs[[2]*grant{o.owner, o.grant}] = true
	}
	rank := func(g *grant) int {
		switch {
		case g.before() == nil:
			return 2
		case g.Actions.NoOp():
			return 0
		default:
			return 1
		}
	}
	return slices.DeleteFunc(overwrites, func(o overwrite) bool {
		order := rank(o.owner) - rank(o.grant)
		return pairs[[2]*grant{o.grant, o.owner}] && (order < 0 || order == 0 && o.owner.Address.Compare(o.grant.Address) < 0)
	})
}

func (a *analysis) describeConflict(group []overwrite) finding.Finding {
	var owners, others []*plan.Change
	var grantEntries []grantEntry
	for _, o := range group {
		owners, others, grantEntries = append(owners, o.owner.Change), append(others, o.grant.Change), append(grantEntries, o.grantEntry)
	}
	first := group[0]
	f := finding.Finding{
		Severity: warnIf(first.doubtful), Location: a.locate(first.owner.Address), Causes: a.locations(others...),
		Addresses: addressesOf(slices.Concat(owners, others)...), Access: accessRows(grantEntries, finding.Lost),
		Advice: finding.Textf("Keep these grants in one resource, or use only additive ones."),
	}
	modal := ""
	if first.doubtful {
		modal = "may"
	}
	f.Summary = whoLoses(f.Access, modal, "to an authoritative grant")
	realm := map[provider.Ownership]string{
		provider.Additive:      "rewrites the target's list without its authorized views and routines",
		provider.OwnsRole:      "decides alone who has that role",
		provider.OwnsPrincipal: "decides alone what that principal has",
		provider.OwnsTarget:    "decides alone who has access there",
	}[first.owner.row.Owns]
	owner := subject(owners)
	if inline := first.owner.row.Inline; inline != "" {
		owner = finding.Textf("The %s list of %s", finding.Code(inline), owner)
		f.Advice = finding.Textf("Keep these grants in one place, or add %s to %s.", finding.Code(inline), finding.Code("ignore_changes"))
	}
	f.Detail = finding.Textf("%s %s, so it removes what %s grants. The two then undo each other on every apply.", owner, realm, subject(others))
	return f
}
