package match

import (
	"slices"

	"steadyplan/checks/addrs"
)

// moduleMove is the evidence that one module instance was another before.
type moduleMove struct {
	from addrs.ModulePath
	// agree counts the members paired with their namesakes there, and disagree those that are something else.
	agree, disagree int
	// mixed is set when members came from several instances.
	mixed bool
}

// pairModules pairs the rest of a module instance with their namesakes, once most of its decided members came from one other.
func (m *matcher) pairModules() {
	moduleMoves := m.moduleMoves()
	if len(moduleMoves) == 0 {
		return
	}
	namesakes := func(n *node, visit func(*moduleMove, *node)) {
		for depth := len(n.Address.Module); depth >= 0; depth-- {
			if l := moduleMoves[n.Address.Module[:depth].String()]; l != nil && !l.mixed {
				address := n.Address
				address.Module = slices.Concat(l.from, n.Address.Module[depth:])
				if old := m.nodeAt(address); old != nil && old.hasOld() {
					visit(l, old)
				}
			}
		}
	}
	for _, n := range m.pool {
		if !n.hasNew() || n.movedFrom == n {
			continue
		}
		namesakes(n, func(l *moduleMove, old *node) {
			if n.movedFrom == nil && old.movedTo == nil && m.hasName(n) && !m.sharesName(old, n) {
				l.disagree++
			}
		})
	}
	for _, n := range m.open {
		namesakes(n, func(l *moduleMove, old *node) {
			if v := m.judge(old, n); l.agree > l.disagree && v.fits() && !v.waiting && m.agreesWithValues(old, v, n) {
				m.settle(old, n)
			}
		})
	}
}

func (m *matcher) sharesName(old, n *node) bool {
	c := comparison{matcher: m, old: old, next: n, links: m.linksOf(n)}
	c.compareNames()
	return !c.refused
}

// agreesWithValues reports whether no other old object has a better claim than one that is proposed for its address.
func (m *matcher) agreesWithValues(old *node, v verdict, n *node) bool {
	if _, counted := n.Address.Key.Index(); counted && !v.named && !v.labelled && !v.linked && !m.keptSize(old, n) {
		return false
	}
	return !slices.ContainsFunc(n.best, func(c candidate) bool {
		return c.old != old && c.old.movedTo == nil && c.rank() > v.rank() && (c.labelled && !v.labelled || c.linked && !v.linked)
	})
}

func (m *matcher) keptSize(old, n *node) bool {
	return len(m.resourceOf(old.Address).olds) == len(m.resourceOf(n.Address).news)
}

// moduleMoves returns, by the address of a new module instance, where its paired members came from.
func (m *matcher) moduleMoves() map[string]*moduleMove {
	moduleMoves := map[string]*moduleMove{}
	for _, n := range m.pool {
		old := n.movedFrom
		if old == nil || old == n || old.Address.Name != n.Address.Name || old.Address.Key != n.Address.Key {
			continue
		}
		from, to := old.Address.Module, n.Address.Module
		for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
			from, to = from[:len(from)-1], to[:len(to)-1]
		}
		l := moduleMoves[to.String()]
		if l == nil {
			l = &moduleMove{from: from}
			moduleMoves[to.String()] = l
		}
		if l.mixed = l.mixed || !slices.Equal(l.from, from); !n.guessed {
			l.agree++
		}
	}
	return moduleMoves
}
