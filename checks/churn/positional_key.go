package churn

import (
	"slices"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// PositionalKey reports a block that is keyed by position when a change adds it or makes it longer.
var PositionalKey = &rule.Rule{ID: "positional-key", Severity: finding.Notice, Run: findPositionalKeys}

func findPositionalKeys(in *rule.Run) []finding.Finding {
	var findings []finding.Finding
	for _, c := range rule.Shared(in, analyse).positional {
		f := c.finding(func(f *finding.Finding) {
			f.Keys, f.Advice = c.keys, finding.Sentences(finding.Textf("Use %s.", forEachWith(c.keys)), oldIndexAdvice(c), lastingRemedy(in, c))
		})
		f.Addresses, f.Causes = c.added, listOrigins(in, c)
		f.Summary = finding.Textf("%s is keyed by position in a list.", c.blockName())
		f.Detail = finding.Textf("This plan is not harmed, but removing or reordering an entry would replace or overwrite the objects after it.")
		findings = append(findings, f)
	}
	return findings
}

// positionalCauses has one cause for each positional list that gains an instance, and has not shifted already.
func positionalCauses(in *rule.Run, known repeatGroups, shifts []*cause) []*cause {
	shifted := map[any]bool{}
	for _, c := range shifts {
		shifted[c.group] = true
		for _, pair := range c.pairs {
			shifted[addrs.PathOf(pair.New.Address)[:len(c.at)].Config()] = true
		}
	}
	occupied := occupiedInstances(in)
	var byList grouping
	verdicts := map[string]bool{}
	for _, change := range in.Plan.Changes {
		if !change.Actions.Create() {
			continue
		}
		path := addrs.PathOf(change.Address)
		for depth, step := range path {
			at := path[:depth+1]
			if step.Key.IsZero() || occupied()[at.String()] || shifted[at.Config()] {
				continue
			}
			group := known.at(in.Head, at)
			block := at.WithKey(addrs.Key{}).String()
			if _, judged := verdicts[block]; !judged {
				verdicts[block] = in.Head == nil && countsOverList(in.Graph(), at) ||
					group != nil && !shifted[group] && growsByPosition(in, group, at)
			}
			if !verdicts[block] {
				continue
			}
			var id any = at.Config()
			if group == nil {
				group = &rekey.RepeatGroup{}
			} else {
				id, at = group, append(slices.Clone(at[:depth]), addrs.Step{Name: group.Names()[0]})
			}
			c := byList.add(id, at)
			c.group, c.added = group, append(c.added, change.Address.String())
		}
	}
	return byList.causes
}

// occupiedInstances gives, when first asked, the instances of resources and modules that hold an object or are due to.
func occupiedInstances(in *rule.Run) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		occupied := map[string]bool{}
		for _, change := range in.Plan.Changes {
			if change.InState() || in.Matches.MovedFrom(change) != nil {
				path := addrs.PathOf(change.Address)
				for depth := range path {
					occupied[path[:depth+1].String()] = true
				}
			}
		}
		return occupied
	})
}

// growsByPosition reports whether the group is positional and, as far as the base tells, this change adds to it.
func growsByPosition(in *rule.Run, group *rekey.RepeatGroup, at addrs.Path) bool {
	module := at[:len(at)-1].Modules()
	scope := in.Head.Scope(module)
	if !group.IsPositional(scope) {
		return false
	}
	blocks := in.Base.Blocks(at)
	if len(blocks) < len(at) {
		return true
	}
	before, known := in.Base.Scope(module).Instances(blocks[len(at)-1])
	now, _ := scope.Instances(scope.Module.Block(at.Last().Name))
	if !known || len(before) < len(now) {
		return true
	}
	// The module instance itself may be new.
	for depth, call := range module {
		instances, _ := in.Base.Scope(module[:depth]).Instances(blocks[depth])
		if !slices.ContainsFunc(instances, func(instance source.Instance) bool { return instance.Key == call.Key }) {
			return true
		}
	}
	return false
}

// countsOverList goes by the plan's configuration: an argument reads count.index and something that the count reads too.
func countsOverList(g *graph.Graph, at addrs.Path) bool {
	var count *tfjson.Expression
	var arguments map[string]*tfjson.Expression
	if _, isCall := at.Last().Call(); !isCall {
		if resource := g.Node(at.Address()).Config(); resource != nil {
			count, arguments = resource.CountExpression, resource.Expressions
		}
	} else if call := g.Module(at.Modules()).Call; call != nil {
		count, arguments = call.CountExpression, call.Expressions
	}
	counted := plan.ReferencesIn(count)
	for _, argument := range arguments {
		if argument != nil && argument.ExpressionData != nil && slices.Contains(argument.References, "count.index") &&
			slices.ContainsFunc(argument.References, func(name string) bool { return slices.Contains(counted, name) }) {
			return true
		}
	}
	return false
}
