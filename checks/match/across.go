package match

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// Across pairs objects that one plan destroys with those that another creates or imports under the same name in the same place.
// It reads nothing of the other plan but its changes, configuration and pairs.
func Across(doomed []*plan.Change, other *plan.Plan, theirs *Result) []Pair {
	joint := &plan.Plan{Config: other.Config}
	originals := map[*plan.Change]*plan.Change{}
	types := map[string]bool{}
	for _, change := range doomed {
		types[change.Address.Type] = true
		old := &plan.Change{Address: change.Address, Provider: change.Provider, Actions: tfjson.Actions{tfjson.ActionDelete}, Before: change.Before}
		// No call has an empty name, so the two plans share no address.
		old.Address.Module = slices.Concat(addrs.ModulePath{{}}, old.Address.Module)
		joint.Changes, originals[old] = append(joint.Changes, old), change
	}
	for _, change := range other.Changes {
		if types[change.Address.Type] && (change.Actions.Create() || change.Importing) && theirs.MovedFrom(change) == nil {
			next := &plan.Change{Address: change.Address, Provider: change.Provider, Actions: tfjson.Actions{tfjson.ActionCreate}, After: change.After}
			joint.Changes, originals[next] = append(joint.Changes, next), change
		}
	}
	m := newMatcher(joint, nil, nil)
	m.reset()
	m.survey()
	m.pairNamed()
	var pairs []Pair
	for _, pair := range m.result().Pairs {
		pairs = append(pairs, Pair{Old: originals[pair.Old], New: originals[pair.New]})
	}
	return pairs
}
