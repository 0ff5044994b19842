// Package match answers "this old object is that new one", once for each plan.
//
// It is part of the steadyplan program and is no public API.
package match

import "steadyplan/checks/plan"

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

	heirs, origins map[*plan.Change]*plan.Change
}

// NewResult indexes the pairs.
func NewResult(pairs []Pair) *Result {
	r := &Result{Pairs: pairs, heirs: map[*plan.Change]*plan.Change{}, origins: map[*plan.Change]*plan.Change{}}
	for _, pair := range pairs {
		r.heirs[pair.Old], r.origins[pair.New] = pair.New, pair.Old
	}
	return r
}

// Heir returns the other change whose new object is this one's old object, or nil.
func (r *Result) Heir(old *plan.Change) *plan.Change { return r.heirs[old] }

// Origin returns the other change whose old object is this one's new object, or nil.
func (r *Result) Origin(change *plan.Change) *plan.Change { return r.origins[change] }
