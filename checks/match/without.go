package match

import "slices"

// Without returns the result less some of its pairs, whose old objects then go and whose new ones are new.
func (r *Result) Without(pairs []Pair) *Result {
	if len(pairs) == 0 {
		return r
	}
	dropped := NewResult(pairs)
	rest := NewResult(slices.DeleteFunc(slices.Clone(r.Pairs), func(pair Pair) bool { return dropped.MovedTo(pair.Old) != nil }))
	rest.spared, rest.instanceGraph, rest.matcher = r.spared, r.instanceGraph, r.matcher
	return rest
}
