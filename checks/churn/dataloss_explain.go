package churn

import (
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

const ifMeant = "If the loss is meant, save the data first and accept this finding."

// explain says why the first of the objects goes, and how to keep it.
func (l *loss) explain(in *rule.Input) (detail, advice finding.Text) {
	change := l.changes[0]
	if t, found := rule.Shared(in, findTransfers)[change]; found {
		return t.explain(in.Plan)
	}
	if isReplacedInPlace(in, change) {
		return rule.Shared(in, traceReplacements).explain(change), finding.Textf("Undo that change to keep the data. %s", ifMeant)
	}
	if twin := rule.Shared(in, findNamesakes)[nameInType{change.Address.Type, shownName(change.Address.Type, change.Before)}]; twin != nil {
		if obstacles := match.Obstacles(change, twin); len(obstacles) > 0 {
			detail = finding.Textf("%s takes its name, but no moved block can help: a change of %s forces a replacement.",
				finding.Code(twin.Address.String()), finding.Names(obstacles, 3))
			return detail, finding.Textf("Undo that change and add a moved block to keep the data. %s", ifMeant)
		}
	}
	switch {
	case in.Matches.Origin(change) != nil:
		detail = finding.Textf("Its entry is gone, and another object takes its position.")
	case change.Previous != nil:
		detail = finding.Textf("It is moved to %s, which the configuration does not declare.", finding.Code(change.Address.String()))
	case l.module != "":
		detail = finding.Textf("The call %s is gone.", finding.Code(l.module))
	default:
		detail = finding.Textf("The configuration no longer declares it, and no new object is certain to be the same.")
	}
	return detail, finding.Textf("To keep it without managing it, %s. %s", howToForget(in.Plan, change), ifMeant)
}

// howToForget names a removed block where Terraform would take one: it has no form for a single instance.
func howToForget(p *plan.Plan, change *plan.Change) finding.Text {
	if p.AtLeast(1, 7) && change.Reason == "delete_because_no_resource_config" {
		return finding.Textf("add a %s block with %s", finding.Code("removed"), finding.Code("destroy = false"))
	}
	return finding.Textf("take it out of the state with %s", finding.Code("state rm"))
}

type nameInType struct{ resourceType, name string }

// namesakes are the objects that the plan creates from nothing, by their names.
type namesakes map[nameInType]*plan.Change

func findNamesakes(in *rule.Input) namesakes {
	found := namesakes{}
	for _, change := range in.Plan.Changes {
		if change.Actions.Create() && in.Matches.Origin(change) == nil {
			if name := shownName(change.Address.Type, change.After); name != "" {
				found[nameInType{change.Address.Type, name}] = change
			}
		}
	}
	return found
}
