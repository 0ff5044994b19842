package permissions

import (
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

// unknownGrantsLeftAlone warns of resources that look like grants and refer to something that is replaced.
func (a *analysis) unknownGrantsLeftAlone() []finding.Finding {
	if len(a.unknownGrants) == 0 || !slices.ContainsFunc(a.Plan.Changes, replaced) {
		return nil
	}
	type pair struct{ unknownGrant, object *plan.Change }
	var pairs []pair
	reported := rule.Shared(a.Run, surelyLost)
	for _, unknownGrant := range a.unknownGrants {
		if _, asChild := reported[unknownGrant]; asChild || !unknownGrant.Actions.NoOp() {
			continue
		}
		for _, attribute := range unknownGrant.After.Names() {
			for _, origin := range a.origins(a.Head.Traced(), unknownGrant.Address, attribute) {
				if object := a.byAddress()[origin.Address]; object != nil && replaced(object) {
					pairs = append(pairs, pair{unknownGrant, object})
				}
			}
		}
	}
	var findings []finding.Finding
	for _, group := range grouped(pairs, func(p pair) graph.Node { return a.graph.Node(p.unknownGrant.Address) }) {
		var unknownGrants, objects []*plan.Change
		for _, p := range group {
			unknownGrants, objects = append(unknownGrants, p.unknownGrant), append(objects, p.object)
		}
		findings = append(findings, finding.Finding{
			Severity: finding.Warning, Location: a.locate(unknownGrants[0].Address), Causes: a.locations(objects...),
			Addresses: addressesOf(slices.Concat(unknownGrants, objects)...),
			Summary:   finding.Textf("The access that %s gives may be lost until a second apply.", subject(unknownGrants)),
			Detail: finding.Textf("It refers to %s, which is replaced, and the plan leaves it alone. steadyplan has no facts on %s.",
				subject(objects), finding.Code(unknownGrants[0].Address.Type)),
			Advice: finding.Textf("If the service deletes it along with the object, add %s on that object's id.", finding.Code("replace_triggered_by")),
		})
	}
	return findings
}
