package churn

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// trace is the graph of which change forces which. It leaves out what a move would prevent.
type trace struct {
	in                   *rule.Input
	upstream, downstream map[*plan.Change][]forcing
	deferrals            map[string]deferral
	// pending holds the changes that do something, by the address of their resource.
	pending map[string][]*plan.Change
}

// forcing says that one change forces another through an attribute of the latter.
type forcing struct {
	from, to *plan.Change
	// via is the attribute as it may be shown, and path is as in ReplacePaths.
	via, path string
}

func traceReplacements(in *rule.Input) *trace {
	t := &trace{in: in, upstream: map[*plan.Change][]forcing{}, downstream: map[*plan.Change][]forcing{}, deferrals: map[string]deferral{}}
	seen := map[*plan.Change]bool{}
	var queue []*plan.Change
	for _, change := range in.Plan.Changes {
		if change.Creates() && change.Deletes() && !t.isMoved(change) {
			queue = append(queue, change)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, edge := range t.forcingsOf(queue[0]) {
			// Pointing at a new object is a change of the attribute itself.
			if edge.from == edge.to || edge.from.Actions.Create() || t.isMoved(edge.from) {
				continue
			}
			t.upstream[edge.to], t.downstream[edge.from] = append(t.upstream[edge.to], edge), append(t.downstream[edge.from], edge)
			if !edge.from.Deletes() && !seen[edge.from] {
				seen[edge.from], queue = true, append(queue, edge.from)
			}
		}
	}
	return t
}

func (t *trace) isMoved(change *plan.Change) bool {
	matches := t.in.Matches
	return matches.MovedTo(change) != nil || matches.MovedFrom(change) != nil || matches.Spared(change)
}

func (t *trace) forcingsOf(change *plan.Change) []forcing {
	var edges []forcing
	paths := change.ReplacePaths
	if !change.Deletes() {
		paths = []string{""}
	}
	for _, path := range paths {
		for _, from := range t.in.Matches.Sources(change, path) {
			edges = append(edges, forcing{from: from, to: change, via: shownPath(change, path), path: path})
		}
	}
	if change.Reason == tfjson.ActionReasonReplaceByTriggers {
		for _, from := range t.triggersOf(change) {
			edges = append(edges, forcing{from: from, to: change, via: "replace_triggered_by"})
		}
	}
	return edges
}

// triggersOf reads replace_triggered_by, which only the source has.
func (t *trace) triggersOf(change *plan.Change) []*plan.Change {
	block := t.in.Head.Block(change.Address)
	if block == nil {
		return nil
	}
	var triggers []*plan.Change
	for _, lifecycle := range block.Nested("lifecycle") {
		argument := lifecycle.Body.Attributes["replace_triggered_by"]
		if argument == nil {
			continue
		}
		keyed := source.RefersTo(argument.Expr, "each") || source.RefersTo(argument.Expr, "count")
		for _, reference := range argument.Expr.Variables() {
			if names := source.Names(reference); len(names) > 1 {
				trigger := addrs.Address{Module: change.Address.Module, Type: names[0], Name: names[1]}
				if keyed {
					trigger.Key = change.Address.Key
				}
				triggers = append(triggers, t.pendingAt(trigger.String())...)
			}
		}
	}
	return triggers
}

// pendingAt returns the changes that do something to an instance, to a resource, or within a module.
func (t *trace) pendingAt(address string) []*plan.Change {
	if t.pending == nil {
		t.pending = map[string][]*plan.Change{}
		for _, change := range t.in.Plan.Changes {
			if change.Actions.NoOp() || change.Address.Data {
				continue
			}
			names := []string{change.Address.String(), change.Address.Resource().String()}
			for depth, call := range change.Address.Module {
				names = append(names, change.Address.Module[:depth].Child(call.Name, addrs.Key{}).String())
			}
			for _, name := range slices.Compact(names) {
				t.pending[name] = append(t.pending[name], change)
			}
		}
	}
	return t.pending[address]
}

// isRoot reports whether a change forces others for a reason of its own.
func (t *trace) isRoot(change *plan.Change) bool {
	return len(t.downstream[change]) > 0 && (len(t.upstream[change]) == 0 || len(t.ownPaths(change)) > 0)
}

// ownPaths returns the attributes that force a replacement and that no other change accounts for.
func (t *trace) ownPaths(change *plan.Change) []string {
	var paths []string
	for _, path := range change.ReplacePaths {
		inherited := slices.ContainsFunc(t.upstream[change], func(edge forcing) bool { return edge.path == path })
		if shown := shownPath(change, path); !inherited && !slices.Contains(paths, shown) {
			paths = append(paths, shown)
		}
	}
	// A block that is added or removed is listed along with its attributes.
	all := slices.Clone(paths)
	return slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(all, func(outer string) bool { return strings.HasPrefix(path, outer+".") })
	})
}

// shownPath drops a path's indexes, and ends it before the keys of a map, which may be secret.
func shownPath(change *plan.Change, path string) string {
	var shown []string
	value, inBlock := change.Before, true
	for step := range strings.SplitSeq(path, ".") {
		if value.IsList() {
			value, inBlock = value.At(step), true
			continue
		}
		if !inBlock || value.IsSensitive() {
			break
		}
		shown, value, inBlock = append(shown, step), value.Attr(step), false
	}
	return strings.Join(shown, ".")
}

// consequences returns what the roots replace, nearest first, and the chain between the blocks concerned.
func (t *trace) consequences(roots []*plan.Change) (replaced []string, chain []finding.Link) {
	seen, drawn := map[*plan.Change]bool{}, map[finding.Link]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		for _, edge := range t.downstream[queue[0]] {
			link := finding.Link{From: edge.from.Address.Block().String(), To: edge.to.Address.Block().String(), Via: edge.via}
			if !drawn[link] {
				drawn[link], chain = true, append(chain, link)
			}
			if seen[edge.to] {
				continue
			}
			if seen[edge.to], queue = true, append(queue, edge.to); edge.to.Deletes() {
				replaced = append(replaced, edge.to.Address.String())
			}
		}
	}
	return replaced, chain
}
