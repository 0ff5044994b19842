package match

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// likeness is a pair, and what it rests on.
type likeness struct {
	Pair
	// strong is set when a name, label or id of its own shows the object to be the same, and linked when a parent that moved does.
	strong, linked bool
	// pasted is set when it is a cloud's object that keeps its address and every value.
	pasted bool
	// hidden is set when packing leaves no way to compare the names.
	hidden bool
}

// pairJointly runs the matcher on the receiving plan as if it also destroyed what the other gives up, each object under the
// types that could take it. The two may be one side. It also returns the replacements that the pairs would prevent.
func pairJointly(from, to *Side) (found []likeness, spared []*plan.Change) {
	originals, standIns := standInsFor(from, to)
	if len(standIns) == 0 {
		return nil, nil
	}
	replaced := map[*plan.Change]bool{}
	for _, old := range originals {
		replaced[old] = true
	}
	joint := *to.Plan
	joint.Changes = append(slices.DeleteFunc(slices.Clone(joint.Changes), func(change *plan.Change) bool { return replaced[change] }), standIns...)
	m := newMatcher(&joint, to.Head, to.Base)
	m.solve()
	m.pairTwins(originals)

	uses := map[*plan.Change]int{}
	for _, n := range m.pool {
		if n.movedFrom == nil || originals[n.movedFrom.Change] == nil || !to.takes(n.Change) {
			continue
		}
		old, v := originals[n.movedFrom.Change], m.compare(n.movedFrom, n)
		found = append(found, likeness{
			Pair: Pair{Old: old, New: n.Change}, linked: v.linked, hidden: from != to && hasHiddenName(old, old.Before),
			strong: (v.named || v.labelled && v.exact()) && !m.dependsOnParent(n) && (from == to || !n.kind.Generated),
			pasted: v.exact() && !n.kind.Generated && old.Address.Compare(n.Address) == 0,
		})
		uses[old]++
	}
	for change := range m.result().spared {
		spared = append(spared, change)
	}
	return slices.DeleteFunc(found, func(f likeness) bool { return uses[f.Old] > 1 }), spared
}

// dependsOnParent reports whether an object's name or place comes from another that moves, and so is only as sure as that one.
func (m *matcher) dependsOnParent(n *node) bool {
	return slices.ContainsFunc(m.linksOf(n), func(l link) bool {
		return len(l.parents) > 0 && (n.kind.forces(l.path) || n.kind.ForcesBelow(l.path) || n.kind.Role(l.path) == provider.Name)
	})
}

func standInsFor(from, to *Side) (originals map[*plan.Change]*plan.Change, standIns []*plan.Change) {
	if len(from.leaving) == 0 {
		return nil, nil
	}
	created, seen := map[string][]string{}, map[string]bool{}
	for _, change := range to.Plan.Changes {
		if kind := change.Address.Type; !seen[kind] && !change.Importing && to.takes(change) {
			seen[kind], created[provider.Family(kind)] = true, append(created[provider.Family(kind)], kind)
		}
	}
	originals = map[*plan.Change]*plan.Change{}
	for _, old := range from.leaving {
		kinds, stored := created[provider.Family(old.Address.Type)], fields(old.Before)
		if from != to && len(kinds) > 0 {
			stored, _ = from.unpacked(old)
		}
		for _, kind := range kinds {
			object := provider.Retype(old.Address.Type, kind, stored)
			if object == nil || from == to && kind == old.Address.Type {
				continue
			}
			standIn := &plan.Change{
				Address: old.Address, Provider: old.Provider, Actions: tfjson.Actions{tfjson.ActionDelete}, Before: old.Before.Holding(object),
			}
			// No call has an empty name, so the address is no other object's.
			standIn.Address.Type, standIn.Address.Module = kind, slices.Concat(addrs.ModulePath{{}}, old.Address.Module)
			if address := old.StateAddress(); from == to {
				standIn.Previous = &address // The base says which provider configuration it had.
			}
			standIns, originals[standIn] = append(standIns, standIn), old
		}
	}
	return originals, standIns
}

// pairTwins pairs the objects that nothing tells apart, where they keep their address but for the type.
func (m *matcher) pairTwins(originals map[*plan.Change]*plan.Change) {
	free := map[string]*node{}
	for _, old := range m.pool {
		if original := originals[old.Change]; original != nil && old.movedTo == nil {
			address := original.Address
			address.Type = old.Address.Type
			free[address.String()] = old
		}
	}
	for _, n := range m.pool {
		if old := free[n.Address.String()]; old != nil && n.movedFrom == nil && n.Actions.Create() && !n.doubted {
			if v := m.compare(old, n); v.exact() && !v.waiting && !v.unverified && !v.unnamable {
				old.movedTo, n.movedFrom = n, old
			}
		}
	}
}

// pairImported pairs by id, which an import has read from the cloud.
func pairImported(from, to *Side) []likeness {
	var olds map[string][]*plan.Change
	var found []likeness
	for _, next := range to.Plan.Changes {
		if !next.Importing || identity(next) == "" {
			continue
		}
		if olds == nil {
			olds = map[string][]*plan.Change{}
			for _, old := range from.leaving {
				olds[identity(old)] = append(olds[identity(old)], old)
				if rule, _ := old.Before.Attr("security_group_rule_id").Scalar(); rule != "" && old.Address.Type == "aws_security_group_rule" {
					key := old.Address.Type + "\x02" + rule
					olds[key] = append(olds[key], old)
				}
			}
		}
		same := slices.DeleteFunc(slices.Clone(olds[identity(next)]), func(old *plan.Change) bool { return sameSerial(old, next) == Elsewhere })
		if len(same) == 1 {
			found = append(found, likeness{Pair: Pair{Old: same[0], New: next}, strong: true})
		}
	}
	return found
}

func sameName(pair Pair) bool {
	return pair.Old.Address.Name == pair.New.Address.Name && pair.Old.Address.Key == pair.New.Address.Key
}
