package match

import (
	"slices"
)

// candidate is an old object that fits a new one.
type candidate struct {
	old *node
	verdict
	// crowded is set when more old objects fit as well than were compared.
	crowded bool
}

// rank orders the candidates of one new object, and the claims on one old object.
func (v verdict) rank() int {
	rank := 2
	switch {
	case v.exact() && !v.slotted:
		rank = 8
	case v.exact():
		rank = 6
	case v.named || v.labelled:
		rank = 4
	}
	if v.waiting || v.unverified {
		rank--
	}
	return rank
}

// survey finds the best candidates of every open object, and counts the claims on each old one.
func (m *matcher) survey() {
	for _, n := range m.pool {
		n.claims, n.strength = 0, 0
	}
	for _, n := range m.open {
		n.waiting = slices.ContainsFunc(m.linksOf(n), func(l link) bool {
			return slices.ContainsFunc(l.parents, func(p parent) bool { return p.kind != nil && !p.closed })
		})
		n.best = m.bestCandidates(n)
		for _, c := range n.best {
			if rank := c.rank(); rank > c.old.strength {
				c.old.claims, c.old.strength = 1, rank
			} else if rank == c.old.strength {
				c.old.claims++
			}
		}
	}
}

func (m *matcher) bestCandidates(n *node) []candidate {
	best := n.best[:0]
	consider := func(old *node, crowded bool) {
		v := m.judge(old, n)
		switch {
		case !v.fits():
		case len(best) == 0 || v.rank() > best[0].rank():
			best = append(best[:0], candidate{old, v, crowded})
		case v.rank() == best[0].rank():
			best = append(best, candidate{old, v, crowded})
		}
	}
	if n.hasOld() {
		consider(n, false)
	}
	// Nothing fits better than an object's own old self when that is unchanged.
	if len(best) == 1 && best[0].exact() && !best[0].waiting && !m.mayHaveAnyParent(n) {
		return best
	}
	olds, crowded := m.candidates(n)
	for _, old := range olds {
		if old != n {
			consider(old, crowded)
		}
	}
	// Blocks that make the same objects each shift within themselves.
	ownBlock := func(c candidate) bool {
		return shifted(c.old, n) && slices.Equal(c.old.Address.Module, n.Address.Module)
	}
	if len(best) > 1 && slices.ContainsFunc(best, ownBlock) {
		best = slices.DeleteFunc(best, func(c candidate) bool {
			return c.old != n && !ownBlock(c) && c.old.block != n.block && c.old.block.news > 0
		})
	}
	return best
}

// judge compares an old object that is still free with a new one, if the plan leaves room for a move between them.
func (m *matcher) judge(old, n *node) verdict {
	if old == nil || old.kind != n.kind || !old.hasOld() || old.movedTo != nil {
		return verdict{refused: true}
	}
	v := m.compare(old, n)
	// An address that stays in use is presumed to keep its object. Only a shift, a move already made or a name says otherwise.
	if occupied := old.hasNew() || n.hasOld(); occupied && old != n && !shifted(old, n) {
		moved := old.Previous != nil || n.Previous != nil
		v.refused = v.refused || !v.named && (!v.exact() || !v.labelled && !moved) || m.isCopy(old, v)
	}
	return v
}

// isCopy reports whether a new object only repeats the name of an old one that keeps that name where it is,
// as when a module is called a second time with the same arguments.
func (m *matcher) isCopy(old *node, v verdict) bool {
	return v.named && !v.linked && !v.waiting && old.inPlace() && old.Previous == nil && m.compare(old, old).named
}

// sole returns the one old object that the new one wants, if no other wants it as much.
func (n *node) sole() (candidate, bool) {
	if at := slices.IndexFunc(n.best, func(c candidate) bool { return c.old == n }); at >= 0 {
		return n.best[at], len(n.best) == 1
	}
	if len(n.best) != 1 {
		return candidate{}, false
	}
	c := n.best[0]
	return c, !c.crowded && c.old.claims == 1 && c.old.strength == c.rank()
}

// pairNamed pairs the objects that have the same name in the same place.
func (m *matcher) pairNamed() {
	for _, n := range m.open {
		if c, ok := n.sole(); ok && c.named && !c.waiting && (c.old == n || m.outweighsStaying(c, n)) {
			m.settle(c.old, n)
		}
	}
}

// pairUnnamed pairs the objects that only their settings tell apart.
func (m *matcher) pairUnnamed() {
	for _, n := range m.open {
		if c, ok := n.sole(); ok && c.old != n && !c.waiting && m.plausible(c, n) {
			m.guess(c, n)
		}
	}
}

// guess settles a pair on its values or address. If those are weak evidence, retract will ask for more.
func (m *matcher) guess(c candidate, n *node) {
	otherModule := len(c.old.Address.Module) > 0 && len(n.Address.Module) > 0 && !slices.Equal(c.old.Address.Module, n.Address.Module)
	if m.settle(c.old, n); n.movedFrom == c.old {
		n.guessed = !c.named && !c.linked && !shifted(c.old, n) && (otherModule || !c.labelled) && !m.hasOwnValues(n)
	}
}

// plausible reports whether two objects without a name may be taken for one when nothing else is left for either.
func (m *matcher) plausible(c candidate, n *node) bool {
	old := c.old
	switch {
	case c.named:
		return m.outweighsStaying(c, n)
	case c.relabelled, c.unnamable && !m.namesAlike(c, n):
		return false
	case shifted(old, n):
		return (c.exact() || c.labelled || c.linked) && m.outweighsStaying(c, n)
	case c.changed && !c.labelled && !onlyWrapped(old.Address, n.Address):
		return false
	case c.linked || m.hasOwnValues(n):
		return true
	default:
		// Among instances that are all alike, alice's going and bob's coming is no rename, nor is a pool's shrinking a move.
		return !keysConflict(old, n) && !m.isEndOfPool(old) && !m.isEndOfPool(n)
	}
}

// outweighsStaying tells a shift from a list of settings that was edited in place, such as sizes going from 1, 2 to 2, 3.
func (m *matcher) outweighsStaying(c candidate, n *node) bool {
	if !shifted(c.old, n) || c.linked || n.block.resized() {
		return true
	}
	if c.slotted && !c.named && !c.labelled {
		return false
	}
	if !n.hasOld() {
		return true
	}
	staying := m.compare(n, n)
	return !staying.fits() || staying.relabelled || c.named && !staying.named
}
