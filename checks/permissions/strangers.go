package permissions

import (
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
)

// strangersLeftAlone warns of resources that look like grants and refer to something that is replaced.
func (a *analysis) strangersLeftAlone() []finding.Finding {
	if len(a.strangers) == 0 || !slices.ContainsFunc(a.Plan.Changes, replaced) {
		return nil
	}
	type pair struct{ stranger, object *plan.Change }
	var pairs []pair
	for _, stranger := range a.strangers {
		if !stranger.Actions.NoOp() {
			continue
		}
		for _, attribute := range stranger.After.Names() {
			for _, origin := range a.origins(a.Head.Traced(), stranger.Address, attribute) {
				if object := a.byAddress()[origin.Address]; object != nil && replaced(object) {
					pairs = append(pairs, pair{stranger, object})
				}
			}
		}
	}
	var findings []finding.Finding
	for _, group := range grouped(pairs, func(p pair) graph.Node { return a.graph.Node(p.stranger.Address) }) {
		var strangers, objects []*plan.Change
		for _, p := range group {
			strangers, objects = append(strangers, p.stranger), append(objects, p.object)
		}
		findings = append(findings, finding.Finding{
			Severity: finding.Warning, Location: a.locate(strangers[0].Address), Causes: a.locations(objects...),
			Addresses: addressesOf(slices.Concat(strangers, objects)...),
			Summary:   finding.Textf("The access that %s gives may be lost until a second apply.", subject(strangers)),
			Detail: finding.Textf("It refers to %s, which is replaced, and the plan leaves it alone. steadyplan has no facts on %s.",
				subject(objects), finding.Code(strangers[0].Address.Type)),
			Advice: finding.Textf("If the service deletes it along with the object, add %s on that object's id.", finding.Code("replace_triggered_by")),
		})
	}
	return findings
}
