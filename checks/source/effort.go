package source

import (
	"fmt"

	"steadyplan/checks/plan"
)

// Effort is counted in the meter's weights. One takes about a microsecond.
const (
	baseEffort = maxWeight * 3 / 2
	// A large plan earns more, since each of its instances may work through a list as long as the plan.
	effortPerChange = 10_000

	evaluationEffort = 8
	callEffort       = 8
	instanceEffort   = 10
	scopeEffort      = 100
)

// effort bounds all the evaluation in one root, where each expression may be small and the modules multiply.
// A nil effort has no bound.
type effort struct {
	left int
	// remember keeps the root from being evaluated again, and refuse says why.
	remember, refuse func()
}

type effortKey struct {
	dir  string
	plan *plan.Plan
}

// newEffort gives none to a root that has run out before: rules open the same root again and again.
func (r *Repo) newEffort(dir string, p *plan.Plan) *effort {
	key, first := effortKey{dir, p}, r
	for first.original != nil {
		first = first.original
	}
	if _, spent := first.overspent.Load(key); spent {
		return &effort{left: -1}
	}
	return &effort{
		left:     baseEffort + effortPerChange*len(p.Changes),
		remember: func() { r.overspent.Store(key, true) },
		refuse: func() {
			r.refuse(fmt.Errorf("the modules and expressions in %s are past the limit on the work of evaluating one root", dir))
		},
	}
}

func (e *effort) ended() bool { return e != nil && e.left < 0 }

// abandon ends the work on a root that has been refused for another reason.
func (e *effort) abandon() {
	if !e.ended() {
		e.left = -1
		e.remember()
	}
}

// spend reports whether the work may be done.
func (e *effort) spend(weight int) bool {
	if e != nil && !e.ended() {
		if e.left -= weight; e.ended() {
			e.remember()
			e.refuse()
		}
	}
	return !e.ended()
}
