package permissions

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// trialBudget bounds the resource instances that the trials on one plan may evaluate. Past it, findings get flags.
const trialBudget = 400_000

// trial is the source with some edits made, evaluated twice: as the next plan will see it, and as its apply will.
type trial struct {
	*mender
	repair
	planned, applied *source.Root
}

// try returns nil for edits that do not apply or parse.
func (m *mender) try(r repair, edits []finding.Edit) *trial {
	if m.trials += len(m.Plan.Changes); m.trials > trialBudget {
		return nil
	}
	files, err := edit.Apply(m.HeadRepo.FS(), &finding.Fix{Edits: edits})
	if err != nil {
		return nil
	}
	repo := m.HeadRepo.With(files)
	for name := range files {
		if file := repo.File(name); file == nil || file.Broken {
			return nil
		}
	}
	return &trial{mender: m, repair: r, planned: m.open(repo, m.Plan), applied: m.open(repo, m.settled())}
}

func plainValue(root *source.Root, address addrs.Address, expr hclsyntax.Expression) cty.Value {
	value, _ := source.Unmark(evaluate(root, address, expr))
	return value
}

// recreates reports whether an attribute becomes unknown in the lost grants and in no other, and keeps its value in all.
func (t *trial) recreates(attribute string) bool {
	argumentIn := func(root *source.Root, grant *plan.Change) cty.Value {
		if argument := argumentAt(root.Block(grant.Address), attribute); argument != nil {
			return plainValue(root, grant.Address, argument.Expr)
		}
		return cty.DynamicVal
	}
	lost := map[*plan.Change]bool{}
	for _, l := range t.losses {
		lost[l.grant.Change] = true
	}
	return !slices.ContainsFunc(t.byBlock()[t.grant], func(grant *plan.Change) bool {
		was, planned := argumentIn(t.Head, grant), argumentIn(t.planned, grant)
		switch {
		case !was.IsKnown():
			return !grant.Creates()
		case planned.IsKnown():
			return lost[grant] || !planned.RawEquals(was)
		case grant.Before.Raw() == nil:
			return false
		default:
			return !grant.Creates() && t.causes[grant] == nil || !argumentIn(t.applied, grant).RawEquals(was) && !grant.Creates()
		}
	})
}

// disturbsNothing reports whether, in a module and those below it, the edits leave every key and every output as it was,
// and every argument but those of grants that are lost.
func (t *trial) disturbsNothing(old, edited *source.Scope) bool {
	object := t.graph.node(t.first.heir.Address)
	for _, block := range old.Module.Blocks("resource", "data", "module", "output", "provider") {
		twin := map[string]map[string]*source.Block{
			"resource": edited.Module.Resources, "data": edited.Module.Resources, "module": edited.Module.Calls, "output": edited.Module.Outputs,
		}[block.Syntax.Type][block.Name()]
		if twin == nil {
			twin = block
		}
		if block.Syntax.Type == "output" && old.Parent == nil {
			continue
		}
		if block.Syntax.Type == "resource" || block.Syntax.Type == "data" {
			if waits, _ := t.graph.waitsFor(node{t.graph.module(old.Path), block.Name()}, object); !waits {
				continue
			}
		}
		if !t.keepsBlock(old, edited, block, twin) {
			return false
		}
	}
	return true
}

func (t *trial) keepsBlock(old, edited *source.Scope, block, twin *source.Block) bool {
	were, known := old.Instances(block)
	are, stillKnown := edited.Instances(twin)
	if !known || !stillKnown || !slices.EqualFunc(were, are, func(a, b source.Instance) bool { return a.Key == b.Key }) {
		return false
	}
	was, is := argumentsOf(block), argumentsOf(twin)
	for i, instance := range were {
		if block.Syntax.Type == "module" && old.Child(block.Name(), instance.Key) != nil {
			if !t.disturbsNothing(old.Child(block.Name(), instance.Key), edited.Child(block.Name(), instance.Key)) {
				return false
			}
			continue
		}
		if block.Syntax.Type == "resource" {
			labels := block.Syntax.Labels
			change := t.byAddress()[addrs.Address{Module: old.Path, Type: labels[0], Name: labels[1], Key: instance.Key}.String()]
			if change != nil && (t.causes[change] != nil || change.Creates() && block == t.grant) {
				continue
			}
		}
		for j := range was {
			before, _ := source.Unmark(old.Eval(was[j], instance))
			after, _ := source.Unmark(edited.Eval(is[j], are[i]))
			if !before.RawEquals(after) {
				return false
			}
		}
	}
	return true
}

// argumentsOf returns a block's expressions, but for the one that repeats it.
func argumentsOf(block *source.Block) []hclsyntax.Expression {
	var found []hclsyntax.Expression
	source.Expressions(block.Syntax.Body, func(attribute *hclsyntax.Attribute) {
		if attribute != block.Repetition() {
			found = append(found, attribute.Expr)
		}
	})
	return found
}
