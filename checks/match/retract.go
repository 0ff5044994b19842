package match

import (
	"slices"

	"steadyplan/checks/provider"
)

// retract rules out the pairings that the finished picture does not bear out, and reports whether there were any.
func (m *matcher) retract() bool {
	doubts := slices.Concat(m.unsupported(), m.orphaned())
	for _, n := range doubts {
		n.doubted = true
	}
	return len(doubts) > 0
}

// unsupported finds guesses around which nothing else was paired: when a service is retired and another is added,
// their random suffixes are alike, but neither what uses them nor the rest of their modules is.
func (m *matcher) unsupported() []*node {
	if !slices.ContainsFunc(m.pool, func(n *node) bool { return n.guessed }) {
		return nil
	}
	supported := map[*node]bool{}
	m.consumers(func(consumer *node, l link) {
		for _, p := range l.parents {
			if !p.guessed || consumer.Address.Data {
				continue
			}
			was := m.formerSelf(consumer)
			supported[p.node] = supported[p.node] || was != nil && (!l.exact || m.check(l, was) != differs)
		}
	})
	type company struct{ paired, unpaired int }
	modules := map[string]company{}
	for _, n := range m.pool {
		if n.hasNew() && !n.guessed && len(n.Address.Module) > 0 {
			module := n.Address.Module.String()
			count := modules[module]
			if n.origin != nil {
				count.paired++
			} else {
				count.unpaired++
			}
			modules[module] = count
		}
	}
	var doubts []*node
	for _, n := range m.pool {
		if !n.guessed {
			continue
		}
		consumersAgree, consumed := supported[n]
		count := modules[n.Address.Module.String()]
		otherModule := len(n.origin.Address.Module) > 0 && !slices.Equal(n.origin.Address.Module, n.Address.Module)
		if consumed && !consumersAgree || !consumed && otherModule && count.paired == 0 && count.unpaired > 0 {
			doubts = append(doubts, n)
		}
	}
	return doubts
}

// orphaned finds pairs whose link to a parent could not be followed, while the old object's parent is in fact destroyed.
func (m *matcher) orphaned() []*node {
	var doubts []*node
	var lost map[string]bool
	for _, n := range m.pool {
		if n.origin == nil || n.origin == n {
			continue
		}
		for _, l := range n.links {
			if !l.opaque || !n.kind.forces(l.path) && !n.kind.ForcesBelow(l.path) || m.check(l, n.origin) != unverified {
				continue
			}
			if lost == nil {
				lost = m.lostHandles()
			}
			if slices.ContainsFunc(textsAt(n.origin.Before, l.path), func(text string) bool { return lost[provider.Stem(text)] }) {
				doubts = append(doubts, n)
			}
		}
	}
	return doubts
}

// lostHandles returns the values by which only objects that are destroyed for good are referred to.
func (m *matcher) lostHandles() map[string]bool {
	lost := map[string]bool{}
	for _, old := range m.pool {
		gone := old.Deletes() && (old.heir == nil || old.heir == old && !m.survives(old))
		for _, name := range append([]string{"email", "member", "principal_id", "result"}, handles...) {
			text, _ := old.Before.Attr(name).Scalar()
			// An attachment often borrows its parent's id.
			if only, seen := lost[provider.Stem(text)]; text != "" {
				lost[provider.Stem(text)] = gone && (only || !seen)
			}
		}
	}
	return lost
}
