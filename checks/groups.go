package checks

import (
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
)

// Groups returns the findings with those together that share a fix, an object, or the likeliest place of their cause.
// Groups and their members keep the report's order, but for accepted findings, which come last in their group.
func (r *Report) Groups() [][]finding.Finding {
	groups := rule.Connected(r.Findings, tiesOf)
	for i, group := range groups {
		open := slices.DeleteFunc(slices.Clone(group), func(f finding.Finding) bool { return f.Accepted != nil })
		groups[i] = append(open, slices.DeleteFunc(group, func(f finding.Finding) bool { return f.Accepted == nil })...)
	}
	return groups
}

// tie is something that only findings with one cause have in common. One of its parts is set.
type tie struct {
	fix    *finding.Fix
	object struct{ plan, address string }
	cause  finding.Location
}

func tiesOf(f finding.Finding) []tie {
	var ties []tie
	if f.Fix != nil {
		ties = append(ties, tie{fix: f.Fix})
	}
	if len(f.Causes) > 0 && f.Causes[0].Line > 0 {
		ties = append(ties, tie{cause: f.Causes[0]})
	}
	// Two errors on one resource are two mistakes.
	if f.ReportsFailure() {
		return ties
	}
	for _, name := range f.Plans {
		for _, address := range slices.Concat(f.Addresses, f.SavedBy) {
			var t tie
			t.object.plan, t.object.address = name, address
			ties = append(ties, t)
		}
	}
	return ties
}
