package source

import (
	"fmt"
	"sync/atomic"

	"steadyplan/checks/plan"
)

// Effort is counted in the meter's weights. One takes about a microsecond.
const (
	baseEffort = maxWeight * 3 / 2
	// A large plan earns more, since each of its instances may work through a list as long as the plan.
	effortPerChange = 10_000
	passesPerChange = 4

	evaluationEffort = 8
	turnEffort       = 3
	callEffort       = 8
	instanceEffort   = 10
	scopeEffort      = 100
)

// budget bounds all the evaluation in one root, where each expression may be small and the modules multiply.
// A nil effort has no bound.
type budget struct {
	left int
	// over is shared by every opening of the root: rules open it again and again, and need not each run out.
	over   *atomic.Bool
	refuse func()
}

// effortKey names a root and its plan, also when a rule has made a changed copy of that.
type effortKey struct {
	dir, origin, label string
	// trial is set for a root with a fix laid over it. That running out costs the fixes, and is no fault of the source.
	trial bool
}

func (r *Repo) newEffort(dir string, p *plan.Plan) *budget {
	first := r
	for first.original != nil {
		first = first.original
	}
	flag := func(trial bool) *atomic.Bool {
		return first.overspent.get(effortKey{dir, p.Origin, p.Label, trial}, func() *atomic.Bool { return new(atomic.Bool) })
	}
	size := len(p.Changes)
	e := &budget{left: baseEffort + size*max(effortPerChange, passesPerChange*size), over: flag(r != first), refuse: func() {
		r.refuse(fmt.Errorf("the modules and expressions in %s are past the limit on the work of evaluating one root", dir))
	}}
	if flag(false).Load() {
		e.abandon()
	}
	return e
}

// Refused reports whether evaluation has stopped at a limit, so that every value is now unknown.
func (r *Root) Refused() bool { return r != nil && r.budget.ended() }

func (e *budget) ended() bool { return e != nil && e.over.Load() }

// abandon ends the work on a root that has been refused.
func (e *budget) abandon() { e.over.Store(true) }

// spend reports whether the work may be done.
func (e *budget) spend(weight int) bool {
	if e != nil && !e.ended() {
		if e.left -= weight; e.left < 0 {
			e.abandon()
			e.refuse()
		}
	}
	return !e.ended()
}
