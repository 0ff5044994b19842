package churn

import (
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

const ifMeant = "If the loss is meant, save the data first and accept this finding."

// explain says why the first of the objects goes, and how to keep it.
func (l *loss) explain(in *rule.Run) (detail, advice finding.Text) {
	change := l.changes[0]
	if t, found := rule.Shared(in, findTransfers)[change]; found {
		return t.explain(in.Plan)
	}
	if isReplacedInPlace(in, change) {
		t := rule.Shared(in, traceReplacements)
		return finding.Sentences(t.explain(change), t.ownValues(t.rootOf(change), len(l.changes))), finding.Textf("Undo that change to keep the data. %s", ifMeant)
	}
	if twin := namesakeOf(in, change); twin != nil {
		if obstacles := match.Obstacles(change, twin); len(obstacles) > 0 {
			detail = finding.Textf("%s takes its name, but no moved block can help: a change of %s forces a replacement.",
				finding.Code(twin.Address.String()), finding.Names(obstacles, 3))
			detail = finding.Sentences(detail, describeValues(forcings(change, twin.After, obstacles)))
			return detail, finding.Textf("Undo that change and add a moved block to keep the data. %s", ifMeant)
		}
	}
	if removalOf(in, change) != nil {
		return finding.Textf("Its %s block destroys it.", finding.Code("removed")),
			finding.Textf("To keep it, give that block %s. %s", finding.Code("lifecycle { destroy = false }"), ifMeant)
	}
	switch {
	case in.Matches.MovedFrom(change) != nil:
		detail = finding.Textf("Its entry is gone, and another object takes its position.")
	case change.Previous != nil:
		detail = finding.Textf("It is moved to %s, which the configuration does not declare.", finding.Code(change.Address.String()))
	case change.Reason == tfjson.ActionReasonDeleteBecauseCountIndex, change.Reason == tfjson.ActionReasonDeleteBecauseEachKey:
		detail = finding.Textf("Its entry is gone, and no new object is certain to be the same.")
	case l.module != "":
		detail = finding.Textf("The call %s is gone.", finding.Code(l.module))
	default:
		detail = finding.Textf("The configuration no longer declares it, and no new object is certain to be the same.")
	}
	return detail, finding.Textf("To keep it without managing it, %s. %s", howToForget(in.Plan, change), ifMeant)
}

// removalOf returns the removed block that names an object's resource or a module around it, or nil.
func removalOf(in *rule.Run, change *plan.Change) *source.Block {
	at := addrs.PathOf(change.Address)
	for depth := range at {
		scope := in.Head.Scope(at[:depth].Modules())
		if scope == nil {
			break
		}
		for _, block := range scope.Module.Blocks("removed") {
			if from := source.ParsePath(block.Argument("from")); from != nil && strings.HasPrefix(at[depth:].Config()+".", from.Config()+".") {
				return block
			}
		}
	}
	return nil
}

// howToForget names a removed block where Terraform would take one: it has no form for a single instance.
func howToForget(p *plan.Plan, change *plan.Change) finding.Text {
	if p.AtLeast(1, 7) && change.Reason == tfjson.ActionReasonDeleteBecauseNoResourceConfig {
		return finding.Textf("add a %s block with %s", finding.Code("removed"), finding.Code("destroy = false"))
	}
	return finding.Textf("take it out of the state with %s", finding.Code("state rm"))
}

type nameInType struct{ resourceType, name string }

// namesakes are the objects that the plan creates from nothing, by their names.
type namesakes map[nameInType]*plan.Change

// namesakeOf returns the new object that takes the name of a lost one, or nil.
func namesakeOf(in *rule.Run, lost *plan.Change) *plan.Change {
	return rule.Shared(in, findNamesakes)[nameInType{lost.Address.Type, shownName(lost.Address.Type, lost.Before)}]
}

func findNamesakes(in *rule.Run) namesakes {
	found := namesakes{}
	for _, change := range in.Plan.Changes {
		if change.Creates() && in.Matches.MovedFrom(change) == nil {
			if name := shownName(change.Address.Type, change.After); name != "" {
				found[nameInType{change.Address.Type, name}] = change
			}
		}
	}
	return found
}
