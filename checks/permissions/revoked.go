package permissions

import (
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

func (a *analysis) revocations() []finding.Finding {
	var findings []finding.Finding
	for _, in := range a.incidents(revoked) {
		f := a.outline(in, finding.Revoked)
		f.Summary, f.SavedBy = whoLoses(f.Access, "", "for good"), nil
		f.Detail = finding.Textf("%s no longer grants it, and nothing else in the plan does.", subject(in.removers))
		findings = append(findings, f)
	}
	return append(findings, a.orphans()...)
}

// orphans are grants that the plan leaves alone, although what they name is destroyed and does not come back.
func (a *analysis) orphans() []finding.Finding {
	var losses []loss
	for _, g := range a.grants {
		if !g.Actions.NoOp() {
			continue
		}
		for _, u := range a.objectIndex.deletions(g) {
			if u.successor == nil && !u.switchedOff && !u.doubtful && u.objectRef.Fate == provider.GrantLost {
				losses = append(losses, loss{deletion: u, grant: g})
			}
		}
	}
	var findings []finding.Finding
	for _, group := range grouped(losses, func(l loss) graph.Node { return a.graph.Node(l.grant.Address) }) {
		var grants, objects []*plan.Change
		var grantEntries []grantEntry
		for _, l := range group {
			grants, objects, grantEntries = append(grants, l.grant.Change), append(objects, l.old), append(grantEntries, l.grantEntries()...)
		}
		rows := accessRows(grantEntries, finding.Revoked)
		findings = append(findings, finding.Finding{
			Location: a.locate(grants[0].Address), Causes: a.locations(objects...), Addresses: addressesOf(slices.Concat(grants, objects)...),
			Access: rows, Summary: whoLoses(rows, "", "for good"),
			Detail: finding.Textf("%s still names %s, which is destroyed and does not come back under that name.", subject(grants), subject(objects)),
			Advice: finding.Textf("Point the grant at the new name, or remove it."),
		})
	}
	return findings
}
