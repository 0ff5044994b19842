package source

import (
	"cmp"
	"errors"

	"steadyplan/checks/plan"
)

// Effort is counted in the weights of exprBudget. One takes about a microsecond.
const (
	baseEffort = maxWeight * 3 / 2
	// A large plan earns more, since each of its instances may work through a list as long as the plan.
	effortPerChange = 10_000
	passesPerChange = 4
	// trialShares is how many evaluations of the whole root the trials of all its fixes may cost together.
	trialShares = 16

	evaluationEffort = 8
	turnEffort       = 3
	callEffort       = 8
	instanceEffort   = 10
	scopeEffort      = 100
)

var errEffort = errors.New("its modules and expressions are past the limit on the work of evaluating one root")

// budget bounds all the evaluation in one root, where each expression may be small and the modules multiply.
// A nil budget has no bound.
type budget struct {
	left int
	// stop says why evaluation has ended. Views of the same source share it, and need not each run out.
	stop *error
}

func effortFor(p *plan.Plan) int {
	size := len(p.Changes)
	return baseEffort + size*max(effortPerChange, passesPerChange*size)
}

// Err says which limit has stopped evaluation, so that every value is now unknown. It is nil if none has.
func (r *Root) Err() error {
	if r == nil {
		return nil
	}
	return *r.budget.stop
}

func (b *budget) ended() bool { return b != nil && *b.stop != nil }

func (b *budget) abandon(why error) { *b.stop = cmp.Or(*b.stop, why) }

// spend reports whether the work may be done.
func (b *budget) spend(weight int) bool {
	if b != nil && !b.ended() {
		if b.left -= weight; b.left < 0 {
			b.abandon(errEffort)
		}
	}
	return !b.ended()
}
