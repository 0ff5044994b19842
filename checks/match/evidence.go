package match

import (
	"slices"
	"strings"

	"steadyplan/checks/plan"
)

// ForcedByPosition returns the attributes that a paired object gets from its position, and that replace it when they change.
func (r *Result) ForcedByPosition(old, next *plan.Change) []string {
	if r.instanceGraph == nil || r.instanceGraph.nodeOf(old) == nil || r.instanceGraph.nodeOf(next) == nil || !shifted(r.instanceGraph.nodeOf(old), r.instanceGraph.nodeOf(next)) {
		return nil
	}
	n := r.instanceGraph.nodeOf(next)
	return slices.DeleteFunc(slices.Clone(n.kind.Forcing), func(path string) bool {
		return !r.matcher.isSlot(n, path) ||
			slices.EqualFunc(valuesAt(old.Before, path), valuesAt(next.After, path), func(a, b plan.Value) bool { return equal(a, b, path) })
	})
}

// Evidence says in words why a pair is one object. It names attributes, and no value.
func (r *Result) Evidence(pair Pair) string {
	if r.instanceGraph == nil || r.instanceGraph.nodeOf(pair.Old) == nil || r.instanceGraph.nodeOf(pair.New) == nil {
		return ""
	}
	n := r.instanceGraph.nodeOf(pair.New)
	v := r.matcher.compare(r.instanceGraph.nodeOf(pair.Old), n)
	names := slices.DeleteFunc(slices.Clone(n.kind.Names), func(path string) bool { return isEmpty(pair.Old.Before.At(path).Raw()) })
	var reasons []string
	for _, reason := range []struct {
		holds bool
		text  string
	}{
		{v.named && len(names) > 0, "the same " + strings.Join(names, " and ")},
		{v.named && len(names) == 0, "attaches the same objects"},
		{v.labelled, "the same label"},
		{v.linked, "refers to an object that moved with it"},
		{v.exact() && !v.slotted, "no setting differs"},
		{v.slotted, "differs only in what comes from its position"},
		{!v.named && !v.labelled && !v.linked, "what is around it moved the same way, or nothing else fits"},
	} {
		if reason.holds {
			reasons = append(reasons, reason.text)
		}
	}
	return strings.Join(reasons, "; ")
}
