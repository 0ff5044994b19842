package match

import (
	"slices"

	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// maxRounds bounds the work on a hostile plan. A round resolves at least one level of the dependency graph.
const maxRounds = 200

// maxAttempts bounds how often the matching starts over, without the guesses that the last attempt did not bear out.
const maxAttempts = 5

// matcher holds the work on one plan.
type matcher struct {
	// recomputed holds the values of computed links, by their parents' old objects.
	recomputed map[string]string
	*instanceGraph
	base  *source.Root
	kinds map[string]*kind
	// open are the new objects that have no verdict yet.
	open []*node
	// pool are all the changes that may take part in a pairing.
	pool     []*node
	steps    []step
	accounts map[accountQuestion]bool
	tokens   map[*node][]string
}

// Compute pairs a plan's old objects with its new ones. Either root may be nil.
func Compute(p *plan.Plan, head, base *source.Root) *Result {
	m := newMatcher(p, head, base)
	m.solve()
	return m.result()
}

func newMatcher(p *plan.Plan, head, base *source.Root) *matcher {
	m := &matcher{
		instanceGraph: &instanceGraph{plan: p, head: head, blocks: graph.New(p, head)}, base: base, steps: steps,
		kinds: map[string]*kind{}, accounts: map[accountQuestion]bool{}, tokens: map[*node][]string{},
	}
	if mayHavePairs(p) {
		m.fillPool()
	}
	return m
}

// mayHavePairs spares the usual plan, which neither destroys anything nor rewrites a numbered instance, all other work.
func mayHavePairs(p *plan.Plan) bool {
	return slices.ContainsFunc(p.Changes, func(change *plan.Change) bool {
		return change.Deletes() || change.Abandons() || change.Actions.Update() && (isNumbered(change.Address) || change.Previous != nil)
	})
}

func (m *matcher) solve() {
	for range maxAttempts {
		m.attempt()
		if !m.retract() {
			return
		}
	}
	m.reset()
}

// step is one way to decide what a new object is.
type step struct {
	name string
	take func(*matcher)
}

// steps are in order of strength.
var steps = []step{
	{"by name", (*matcher).pairNamed},
	{"by dependents", (*matcher).pairByDependents},
	{"by module", (*matcher).pairModules},
	{"counted along", (*matcher).pairCountedAlong},
	{"without a name", (*matcher).pairUnnamed},
	{"by address", (*matcher).pairByAddress},
	{"staying", (*matcher).closeStaying},
	{"unmatched", (*matcher).closeUnmatched},
	{"undecided", (*matcher).closeUndecided},
}

// attempt always takes the strongest step that still decides something, so weak evidence never overrules strong.
func (m *matcher) attempt() {
	m.reset()
	for range maxRounds {
		m.survey()
		before := len(m.open)
		for _, step := range m.steps {
			if len(m.open) == 0 {
				return
			}
			step.take(m)
			if m.open = slices.DeleteFunc(m.open, func(n *node) bool { return n.closed }); len(m.open) < before {
				break
			}
		}
		if len(m.open) == before {
			return
		}
	}
}

func (m *matcher) reset() {
	m.open = m.open[:0]
	for _, n := range m.pool {
		n.progress = progress{closed: !n.hasNew()}
		if !n.closed {
			m.open = append(m.open, n)
		}
	}
}

// settle records that the old object is the new one, unless either is spoken for.
func (m *matcher) settle(old, n *node) {
	if old.movedTo == nil && !n.closed && (!n.doubted || old == n) {
		old.movedTo, n.movedFrom, n.closed = n, old, true
	}
}

// closeStaying leaves in place the objects that nothing showed to have moved.
func (m *matcher) closeStaying() {
	for _, n := range m.open {
		if n.hasOld() && !n.waiting && (!n.Deletes() || m.compare(n, n).fits() && (len(n.best) < 2 || !m.mayHaveAnyParent(n))) {
			m.settle(n, n)
		}
	}
}

// mayHaveAnyParent reports whether it is not known which instance of a shifting block a replacement refers to.
// Its old self then fits no better than others do, and to leave it in place would hand one parent's object to another.
func (m *matcher) mayHaveAnyParent(n *node) bool {
	return n.Deletes() && slices.ContainsFunc(m.linksOf(n), func(l link) bool {
		return !l.exact && len(l.parents) > 1 && n.kind.forces(l.path) &&
			slices.ContainsFunc(l.parents, func(p parent) bool { return p.movedFrom != nil && p.movedFrom != p.node })
	})
}

// closeUnmatched calls those objects new that no old one fits.
func (m *matcher) closeUnmatched() {
	for _, n := range m.open {
		n.closed = !n.waiting && len(n.best) == 0
	}
}

// closeUndecided gives up on twins, so that what depends on them stops waiting.
func (m *matcher) closeUndecided() {
	for _, n := range m.open {
		n.closed = !n.waiting
	}
}

func (m *matcher) result() *Result {
	var pairs []Pair
	spared := map[*plan.Change]bool{}
	for _, n := range m.pool {
		switch old := n.movedFrom; {
		case old == nil:
		case old != n:
			pairs = append(pairs, Pair{Old: old.Change, New: n.Change, Shifted: shifted(old, n)})
		case n.Deletes() && m.survives(n):
			spared[n.Change] = true
		}
	}
	slices.SortFunc(pairs, func(a, b Pair) int { return a.Old.StateAddress().Compare(b.Old.StateAddress()) })
	result := NewResult(pairs)
	result.spared, result.instanceGraph, result.matcher = spared, m.instanceGraph, m
	return result
}
