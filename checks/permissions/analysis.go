package permissions

import (
	"sync"

	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// analysis is what the rules know about one plan. All but the list of grants is worked out when first needed.
type analysis struct {
	*rule.Run
	grants []*grant
	// unknownGrants look like grants, but are in no row.
	unknownGrants []*plan.Change

	graph          *graph.Graph
	objectIndex    *objectIndex
	accessIndex    *accessIndex
	byAddress      func() map[string]*plan.Change
	byBlock        func() map[*source.Block][]*plan.Change
	children       func() []*grant
	dependants     func() *dependants
	lost           func() []lostFinding
	losses         func() []loss
	foreseen       func() *source.Root
	removals       func() []removal
	replacedBlocks func() []graph.Node
}

func analyse(in *rule.Run) *analysis {
	a := &analysis{Run: in, graph: in.Graph()}
	a.objectIndex, a.accessIndex = &objectIndex{analysis: a}, &accessIndex{analysis: a}
	a.byAddress, a.byBlock = sync.OnceValue(a.indexByAddress), sync.OnceValue(a.indexByBlock)
	a.losses, a.removals = sync.OnceValue(a.findLosses), sync.OnceValue(a.findRemovals)
	a.children, a.dependants, a.lost = sync.OnceValue(a.findChildren), sync.OnceValue(a.findDependants), sync.OnceValue(a.describeLosses)
	a.replacedBlocks = sync.OnceValue(a.findReplacedBlocks)
	a.foreseen = sync.OnceValue(func() *source.Root { return a.Head.With(a.HeadRepo, source.Options{Value: a.predict}).Traced() })

	type kind struct {
		rows         []*provider.Grant
		unknownGrant bool
	}
	kinds := map[string]kind{}
	for _, change := range in.Plan.Changes {
		if change.Address.Data {
			continue
		}
		known, seen := kinds[change.Address.Type]
		if !seen {
			known.rows = provider.GrantsOf(change.Address.Type)
			known.unknownGrant = known.rows == nil && provider.LooksLikeGrant(change.Address.Type)
			kinds[change.Address.Type] = known
		}
		for _, row := range known.rows {
			if row.Inline == "" || row.EvenUnset || a.setsInline(change, row.Inline) {
				a.grants = append(a.grants, &grant{analysis: a, row: row, Change: change})
			}
		}
		if known.unknownGrant {
			a.unknownGrants = append(a.unknownGrants, change)
		}
	}
	return a
}

// setsInline reports whether the configuration writes a list that a refresh would otherwise fill in.
func (a *analysis) setsInline(change *plan.Change, name string) bool {
	if a.Head.Block(change.Address).Ignores(name) {
		return false
	}
	if block := a.Head.Block(change.Address); block != nil && block.Argument(name) != nil {
		value, _ := source.Unmark(evaluate(a.Head, change.Address, block.Argument(name)))
		return !value.IsNull()
	}
	if a.Head.Block(change.Address) != nil && !change.After.Attr(name).HasUnknown() && len(change.After.Attr(name).Elements()) == 0 {
		// A dynamic block over nothing sets nothing.
		return false
	}
	// The plan's configuration leaves out dynamic blocks, but only a set list can differ from the state.
	return a.sets(change.Address, name) ||
		change.Actions.Update() && !change.After.Attr(name).HasUnknown() && !same(change.Before.Attr(name), change.After.Attr(name))
}

func (a *analysis) indexByAddress() map[string]*plan.Change {
	index := make(map[string]*plan.Change, len(a.Plan.Changes))
	for _, change := range a.Plan.Changes {
		if change.Deposed == "" {
			index[change.Address.String()] = change
		}
	}
	return index
}

// indexByBlock lists the instances that each block still declares, across every call of its module.
func (a *analysis) indexByBlock() map[*source.Block][]*plan.Change {
	index := map[*source.Block][]*plan.Change{}
	for _, change := range a.Plan.Changes {
		if block := a.Head.Block(change.Address); block != nil && stays(change) {
			index[block] = append(index[block], change)
		}
	}
	return index
}

// stays reports whether Terraform manages an object at the change's address after the apply.
func stays(change *plan.Change) bool {
	return change.Deposed == "" && change.After.Raw() != nil
}

func replaced(change *plan.Change) bool { return change.Creates() && change.Deletes() }
