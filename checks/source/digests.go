package source

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/plan"
)

// equalButForDigests compares a plan's value with the written one. In a packed plan, a digest may stand for any part.
func equalButForDigests(planned, written cty.Value) bool {
	switch {
	case planned.RawEquals(written):
		return true
	case !planned.IsKnown() || !written.IsKnown() || planned.IsNull() || written.IsNull():
		return false
	case planned.Type() == cty.String:
		return strings.Contains(planned.AsString(), plan.DigestPrefix)
	case !planned.CanIterateElements() || !written.CanIterateElements() || planned.LengthInt() != written.LengthInt():
		return false
	case planned.Type().IsSetType() && written.Type().IsSetType():
		// Digests change a set's order.
		candidates := written.AsValueSlice()
		return !slices.ContainsFunc(planned.AsValueSlice(), func(ours cty.Value) bool {
			return !written.HasElement(ours).RawEquals(cty.True) &&
				!slices.ContainsFunc(candidates, func(theirs cty.Value) bool { return equalButForDigests(ours, theirs) })
		})
	}
	for ours, theirs := planned.ElementIterator(), written.ElementIterator(); ours.Next() && theirs.Next(); {
		ourKey, ourValue := ours.Element()
		theirKey, theirValue := theirs.Element()
		if !ourKey.RawEquals(theirKey) || !equalButForDigests(ourValue, theirValue) {
			return false
		}
	}
	return true
}
