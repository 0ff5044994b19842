// Package match answers "this old object is that new one", once for each plan.
//
// It is part of the steadyplan program and is no public API.
package match

import (
	"slices"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// Pair says that the object in Old.Before is the one that New.After describes. Old and New are different changes.
type Pair struct {
	Old, New *plan.Change
	// Shifted is set when the object only changed position in a block that is keyed by position.
	Shifted bool
}

// Result holds the pairings that are certain. The zero Result has none.
type Result struct {
	// Pairs are in the order of their old addresses.
	Pairs []Pair

	movedTo, movedFrom map[*plan.Change]*plan.Change
	spared             map[*plan.Change]bool
	instanceGraph      *instanceGraph
	matcher            *matcher
}

// NewResult indexes the pairs.
func NewResult(pairs []Pair) *Result {
	r := &Result{Pairs: pairs, movedTo: make(map[*plan.Change]*plan.Change, len(pairs)), movedFrom: make(map[*plan.Change]*plan.Change, len(pairs))}
	for _, pair := range pairs {
		r.movedTo[pair.Old], r.movedFrom[pair.New] = pair.New, pair.Old
	}
	return r
}

// MovedTo returns the other change whose new object is this one's old object, or nil.
func (r *Result) MovedTo(old *plan.Change) *plan.Change { return r.movedTo[old] }

// MovedFrom returns the other change whose old object is this one's new object, or nil.
func (r *Result) MovedFrom(change *plan.Change) *plan.Change { return r.movedFrom[change] }

// Spared reports whether a change is a replacement only because its parents changed address, so that their moves prevent it.
func (r *Result) Spared(change *plan.Change) bool { return r.spared[change] }

// Destroyed reports whether the change's old object is destroyed even once every move is made. In a shift that is the object
// whose entry left the list, although the plan may show it as updated and the last index as deleted.
func (r *Result) Destroyed(change *plan.Change) bool {
	displaced := change.Before.IsObject() && r.movedFrom[change] != nil
	return (change.Deletes() || displaced) && change.Deposed == "" && r.movedTo[change] == nil && !r.spared[change]
}

// Obstacles returns the attributes for which a move from one change's old object to another's new one would
// still replace the object.
func Obstacles(old, next *plan.Change) []string {
	facts := provider.For(old.Address.Type)
	var names []string
	for _, path := range facts.ValueDependent() {
		if was, is := old.Before.Attr(path), next.After.Attr(path); !is.HasUnknown() && !equal(was, is, path) && replacesByValue(facts, path, was, is) {
			names = append(names, path)
		}
	}
	for _, path := range facts.Forcing {
		if facts.ByValue(path) != nil {
			continue
		}
		same := slices.EqualFunc(valuesAt(old.Before, path), valuesAt(next.After, path), func(a, b plan.Value) bool { return equal(a, b, path) })
		if !same && !slices.ContainsFunc(valuesAt(next.After, path), plan.Value.HasUnknown) && len(textsAt(old.Before, path))+len(textsAt(next.After, path)) > 0 {
			names = append(names, path)
		}
	}
	return names
}

// Sources returns the changes, deferred reads among them, from which an attribute gets a new or unknown value.
// The path is dotted, as in ReplacePaths, or "" for any attribute.
// It evaluates the plan's source, so the rules of other plans must not call it.
func (r *Result) Sources(change *plan.Change, path string) []*plan.Change {
	if r.instanceGraph == nil || r.instanceGraph.nodeOf(change) == nil {
		return nil
	}
	var sources []*plan.Change
	for _, p := range r.instanceGraph.sources(r.instanceGraph.nodeOf(change), withoutIndexes(path)) {
		if !slices.Contains(sources, p.Change) {
			sources = append(sources, p.Change)
		}
	}
	return sources
}
