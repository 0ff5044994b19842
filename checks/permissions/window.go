package permissions

import (
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

func (a *analysis) windows() []finding.Finding {
	var findings []finding.Finding
	for _, in := range a.incidents(interrupted) {
		first := in.removals[0]
		f := a.outline(in, finding.BrieflyLost)
		f.Summary = whoLoses(f.Access, "", "for part of the apply")
		f.Detail = finding.Textf("%s is destroyed, and %s may be created only afterwards.", subject(in.removers), subject(in.rewriters))
		if first.rewriter == first.by {
			f.Detail = finding.Textf("%s is replaced, old one first.", subject(in.removers))
		}
		a.adviseOnWindow(&f, in)
		if first.by.row.Unique && first.rewriter != first.by {
			f.Detail = finding.Sentences(f.Detail, finding.Textf("If the create runs first, it may be refused as a duplicate."))
		}
		findings = append(findings, f)
	}
	return findings
}

// adviseOnWindow says how to close the window. Two applies do that only if the old and the new grant can be there at once.
func (a *analysis) adviseOnWindow(f *finding.Finding, in incident) {
	first := in.removals[0]
	row, itself := first.by.row, first.rewriter == first.by
	setting := finding.Code("create_before_destroy")
	switch {
	case f.SavedBy != nil:
		f.Advice = finding.Textf("Keep it with a %s block.", finding.Code("moved"))
	case itself && a.blameDependsOn(f, first.by.Change):
	case itself && row.CreateFirst:
		f.Advice = finding.Textf("Set %s on it.", setting)
	case !slices.ContainsFunc(in.removals, a.collides):
		f.Advice = finding.Textf("To close the window, add the new grant in one apply and remove the old one in the next.")
		if itself && !a.mustDeleteFirst(first) {
			f.Advice = finding.Sentences(f.Advice, finding.Textf(
				"Or set %s on it for this apply only: it is safe because the two grants differ.", setting))
		}
	case !itself:
		f.Advice = finding.Textf("To close the window, forget the old one with a %s block and bring it in at the new address with an %s block.",
			finding.Code("removed"), finding.Code("import"))
	default:
		f.Advice = finding.Textf("To close the window, keep the grant from being replaced, or give the same access in another way for this apply. "+
			"The old and the new grant cannot be there at once, so do not set %s.", setting)
	}
}

// collides reports whether the service may take the new grant for the old one, and so refuse it or remove both.
func (a *analysis) collides(r removal) bool {
	row := r.by.row
	if row.Owns == provider.OwnsTarget || row.Owns == provider.OwnsPrincipal {
		return true
	}
	return slices.ContainsFunc(a.accessIndex.wanted(r.grantEntry, sameAccess), func(again grantEntry) bool {
		return row.OnePerRole || again.condition == r.condition || again.condition == unknownKey
	})
}

// mustDeleteFirst reports whether create_before_destroy would pass from a grant to something else that is replaced.
func (a *analysis) mustDeleteFirst(r removal) bool {
	own := a.graph.Node(r.by.Address)
	return slices.ContainsFunc(a.replacedBlocks(), func(other graph.Node) bool {
		waits, sure := a.graph.DependsOn(own, other)
		return other != own && (waits || !sure)
	})
}

func (a *analysis) findReplacedBlocks() []graph.Node {
	var nodes []graph.Node
	for _, group := range grouped(slices.DeleteFunc(slices.Clone(a.Plan.Changes), func(change *plan.Change) bool { return !replaced(change) }),
		func(change *plan.Change) graph.Node { return a.graph.Node(change.Address) }) {
		nodes = append(nodes, a.graph.Node(group[0].Address))
	}
	return nodes
}
