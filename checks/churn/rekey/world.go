// Package rekey rewrites blocks that are keyed by position: to for_each with lasting keys or, failing that, under a new name.
//
// It is part of the steadyplan program and is no public API.
package rekey

import (
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// World is one plan with its source. A rewrite has to be right in every world that uses the module.
type World struct {
	// Base may be nil.
	Head, Base *source.Root
	Matches    *match.Result

	scopes  map[string][]*source.Scope
	changes map[string][]*plan.Change
	fresh   *source.Root
}

// maxScopes bounds the walk over module instances, whose number multiplies with each level.
const maxScopes = 1 << 16

// Scopes returns the instances of the module in a folder: those that the source declares, and those that only the plan knows.
func (w *World) Scopes(dir string) []*source.Scope {
	if w.scopes == nil {
		w.scopes = map[string][]*source.Scope{}
		seen := map[*source.Scope]bool{}
		add := func(scope *source.Scope) {
			if scope != nil && !seen[scope] {
				seen[scope] = true
				w.scopes[scope.Module.Dir] = append(w.scopes[scope.Module.Dir], scope)
			}
		}
		var declared func(*source.Scope)
		declared = func(scope *source.Scope) {
			add(scope)
			for _, call := range scope.Module.Blocks("module") {
				instances, _ := scope.Instances(call)
				for _, instance := range instances {
					if child := scope.Child(call.Name(), instance.Key); child != nil && len(seen) < maxScopes {
						declared(child)
					}
				}
			}
		}
		declared(w.Head.Top)
		for _, change := range w.Head.Plan.Changes {
			for depth := range change.Address.Module {
				if Stays(change) {
					add(w.Head.Scope(change.Address.Module[:depth+1]))
				}
			}
		}
	}
	return w.scopes[dir]
}

// Stays reports whether the configuration declares the change's address.
func Stays(change *plan.Change) bool {
	return change.Deposed == "" && !change.Actions.Delete() && !change.Actions.Forget()
}

// changesAt returns the changes of one instance of a resource or of a module call.
func (w *World) changesAt(at addrs.Path) []*plan.Change {
	if w.changes == nil {
		w.changes = map[string][]*plan.Change{}
		for _, change := range w.Head.Plan.Changes {
			path := addrs.PathOf(change.Address)
			for depth := range path {
				if id := path[:depth+1].String(); change.Deposed == "" {
					w.changes[id] = append(w.changes[id], change)
				}
			}
		}
	}
	return w.changes[at.String()]
}

// unapplied returns the scope as a first plan sees it, in which no resource has a value yet.
func (w *World) unapplied(scope *source.Scope) *source.Scope {
	if w.fresh == nil {
		empty := *w.Head.Plan
		empty.Changes = nil
		w.fresh = w.Head.Repo.Root(w.Head.Dir, &empty)
	}
	return w.fresh.Scope(scope.Path)
}

// pathIn returns the address of one instance of a block.
func pathIn(scope *source.Scope, block *source.Block, key addrs.Key) addrs.Path {
	path := addrs.PathOf(addrs.Address{Module: scope.Path})
	path[len(path)-1] = addrs.Step{Name: block.RefName(), Key: key}
	return path
}

// Rewrite is an edit of the source that gives a family's instances new addresses. It holds no moved blocks.
type Rewrite struct {
	Group *RepeatGroup
	Edits []finding.Edit
	// Renamed is the block that gets the label NewName. It is nil for a conversion to for_each.
	Renamed *source.Block
	NewName string
	// OldIndexes names the local that keeps each instance's former position, if the rewrite needs one.
	OldIndexes string

	sites map[siteID]*site
	// usesOldIndex holds the arguments whose values the pins change on purpose.
	usesOldIndex map[position]bool
}

// position is where an attribute starts in the head.
type position struct {
	file string
	at   int
}

// Dir is the folder of the module that the rewrite edits.
func (r *Rewrite) Dir() string {
	if r.Renamed != nil {
		return r.Renamed.Module.Dir
	}
	return r.Group.Blocks[0].Module.Dir
}

// Keys returns the for_each keys in one instance of the module, in list order.
func (r *Rewrite) Keys(w *World, module addrs.Path) []string {
	if s := r.sites[siteID{w, module.String()}]; s != nil {
		return s.keys
	}
	return nil
}

// Readdress returns what an address of the head becomes.
func Readdress(w *World, rewrites []*Rewrite, at addrs.Path) addrs.Path {
	if len(rewrites) == 0 {
		return at
	}
	next := slices.Clone(at)
	for depth, block := range w.Head.Blocks(at) {
		for _, r := range rewrites {
			switch {
			case r.Renamed != nil && r.renames(block):
				next[depth].Name = renamedStep(block)
			case r.Renamed == nil && r.Group.Has(block):
				if s := r.sites[siteID{w, at[:depth].String()}]; s != nil {
					if i, ok := s.indexes[at[depth].Key]; ok {
						next[depth].Key = addrs.NameKey(s.keys[i])
					}
				}
			}
		}
	}
	return next
}
