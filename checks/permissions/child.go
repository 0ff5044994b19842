package permissions

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// findChildren reads each object in the state by the rows that give it a parent.
func (a *analysis) findChildren() []*grant {
	if !slices.ContainsFunc(a.Plan.Changes, (*plan.Change).Deletes) {
		return nil
	}
	var children []*grant
	kinds := map[string][]*provider.Grant{}
	for _, change := range a.Plan.Changes {
		if change.Address.Data || change.Deposed != "" || change.Before.Raw() == nil {
			continue
		}
		rows, seen := kinds[change.Address.Type]
		if !seen {
			rows = provider.ParentsOf(change.Address.Type)
			kinds[change.Address.Type] = rows
		}
		for _, row := range rows {
			children = append(children, &grant{analysis: a, row: row, Change: change})
		}
	}
	return children
}

func (g *grant) isChild() bool { return g.row.Child != nil }

// noun is what reports call the resource.
func (g *grant) noun() string {
	if g.isChild() {
		return "child"
	}
	return "grant"
}

// judgeChild decides whether the apply makes a child again once its parent is back.
func (a *analysis) judgeChild(l loss) (loss, bool) {
	g := l.grant
	// A parent that is created first under its own name stops the apply before anything is deleted.
	if g.Creates() || l.old.Actions.CreateBeforeDestroy() || isAbandoned(l.old) {
		return l, false
	}
	if a.refusesDelete(l.deletion) {
		l.why, l.doubtful = blocksDelete, true
		return l, true
	}
	if g.Actions.NoOp() {
		return l, true
	}
	if from := attributesIn(l.objectRef.From)[0]; !g.after().keeps(g.before()) && !g.After.Attr(from).HasUnknown() {
		return l, false
	}
	l.why = emptyUpdate
	if g.row.Child.Update == provider.UpdateFails {
		return l, true
	}
	prediction := a.rewrite(g)
	if prediction == changes && g.row.Child.Update == provider.UpdateRestores {
		waits, sure := a.graph.DependsOn(a.graph.Node(g.Address), a.graph.Node(l.successor.Address))
		l.why, l.doubtful = writtenTooEarly, l.doubtful || a.Head.Block(g.Address) == nil
		return l, sure && !waits
	}
	l.doubtful = l.doubtful || prediction != comesBack
	return l, true
}

func isAbandoned(change *plan.Change) bool {
	return slices.ContainsFunc(provider.Abandoning(), func(c provider.Condition) bool {
		value, _ := change.Before.At(c.Attribute).Scalar()
		return value == c.Value
	})
}

func isSet(change *plan.Change, flag string) bool { return change.Before.At(flag).Raw() == true }

// refusesDelete reports whether the parent's delete fails, for all that the plan shows, while the child is there.
func (a *analysis) refusesDelete(u deletion) bool {
	switch guard := u.objectRef.Guard; {
	case guard == nil || u.root != nil:
		return false
	case guard.UnlessFeature != "":
		return a.providerFeature(u.old, guard.UnlessFeature) != false
	default:
		return guard.Unless == "" || !isSet(u.old, guard.Unless)
	}
}

// providerFeature returns the constant at a dotted path of nested blocks in a resource's provider block, or nil.
func (a *analysis) providerFeature(change *plan.Change, path string) any {
	if a.Plan.Config == nil || a.Plan.Config.ProviderConfigs[a.providerOf(change.Address)] == nil {
		return nil
	}
	block := a.Plan.Config.ProviderConfigs[a.providerOf(change.Address)].Expressions
	var found *tfjson.Expression
	for step := range strings.SplitSeq(path, ".") {
		if found = block[step]; found == nil || found.ExpressionData == nil {
			return nil
		}
		if block = nil; len(found.NestedBlocks) > 0 {
			block = found.NestedBlocks[0]
		}
	}
	return found.ConstantValue
}

func describeChildLoss(f *finding.Finding, group []loss) {
	first, sides := group[0], sidesOf(group)
	children, parents := subject(sides.grants), subject(sides.olds)
	if first.why == blocksDelete {
		f.Summary = finding.Textf("The apply may fail at the delete of %s, which still holds %s.", parents, children)
		f.Detail = finding.Textf("It is replaced, the plan does not destroy what is in it first, and such a delete is refused.")
		return
	}
	verb := finding.Plural(len(addressesOf(sides.grants...)), "is", "are")
	if first.doubtful {
		verb = "may be"
	}
	f.Summary = finding.Textf("%s %s deleted with %s, and missing until a second apply.", children, verb, parents)
	if first.grant.row.Child.Detached {
		f.Summary = finding.Textf("%s %s cut off from %s until a second apply.", children, verb, parents)
	}
	effect := "the new one starts with nothing in it"
	if first.objectRef.Fate == provider.GrantMayBeLost {
		effect = "its children may not outlive that"
	}
	if first.root != nil {
		effect = "so is what lies in that"
	} else if first.grant.row.Child.Detached {
		effect = "what is attached to the old one does not pass to the new one"
	}
	format := map[lossReason]string{
		leftAlone:       "The plan leaves %s alone.",
		emptyUpdate:     "The plan only updates %s, which will not bring it back.",
		writtenTooEarly: "Nothing makes the update of %s wait for the new one.",
	}[first.why]
	if first.why == emptyUpdate && first.doubtful {
		format = "The plan only updates %s, which may not bring it back."
	}
	f.Detail = finding.Sentences(finding.Textf("%s, and %s.", sides.event(), effect), finding.Textf(format, children))
}
