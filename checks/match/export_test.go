package match

import (
	"slices"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// StepNames lists the steps of the matcher.
func StepNames() (names []string) {
	for _, each := range steps {
		names = append(names, each.name)
	}
	return names
}

// ComputeWithout is Compute with one step left out.
func ComputeWithout(name string, p *plan.Plan, head, base *source.Root) *Result {
	m := newMatcher(p, head, base)
	m.steps = slices.DeleteFunc(slices.Clone(steps), func(each step) bool { return each.name == name })
	m.solve()
	return m.result()
}
