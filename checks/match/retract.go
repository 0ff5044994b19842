package match

import (
	"slices"
	"strings"

	"steadyplan/checks/provider"
)

// retract rules out the pairings that the finished picture does not bear out, and reports whether there were any.
func (m *matcher) retract() bool {
	doubts := slices.Concat(m.unsupported(), m.orphaned(), m.destroyedWithParent())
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
	m.dependents(func(consumer *node, l link) {
		for _, p := range l.parents {
			if !p.guessed || consumer.Address.Data {
				continue
			}
			was := m.prior(consumer)
			supported[p.node] = supported[p.node] || was != nil && (!l.exact || m.check(l, was) != differs)
		}
	})
	type company struct{ paired, unpaired int }
	modules := map[string]company{}
	for _, n := range m.pool {
		if n.hasNew() && !n.guessed && len(n.Address.Module) > 0 {
			module := n.Address.Module.String()
			count := modules[module]
			if n.movedFrom != nil {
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
		otherModule := len(n.movedFrom.Address.Module) > 0 && !slices.Equal(n.movedFrom.Address.Module, n.Address.Module)
		if consumed && !consumersAgree || !consumed && otherModule && count.paired == 0 && count.unpaired > 0 {
			doubts = append(doubts, n)
		}
	}
	return doubts
}

// orphaned finds pairs with a link that could not be followed, whose old value came from nothing that moves.
// The value is then unknown because the parent is really new, and a move would still replace the object.
func (m *matcher) orphaned() []*node {
	var doubts []*node
	var known *fates
	for _, n := range m.pool {
		if n.movedFrom == nil || n.movedFrom == n {
			continue
		}
		for _, l := range n.links {
			if !l.opaque || l.stale || !n.kind.forces(l.path) && !n.kind.ForcesBelow(l.path) || m.check(l, n.movedFrom) != unverified {
				continue
			}
			if known == nil {
				known = m.fates()
			}
			texts := textsAt(n.movedFrom.Before, l.path)
			// A value can also be unknown because a data source waits, or because the argument is null.
			innocent := slices.ContainsFunc(l.parents, func(p parent) bool { return p.Address.Data }) || len(l.parents) == 0 && !n.kind.Requires(l.path)
			moves := slices.ContainsFunc(texts, func(text string) bool { return known.moves(text, n.movedFrom) })
			if !moves && (!innocent || slices.ContainsFunc(texts, known.goes)) {
				doubts = append(doubts, n)
			}
		}
	}
	return doubts
}

// fates says what becomes of the objects that computed a value.
type fates struct {
	// moving holds by their stems the values of objects that a move saves, and lost those of objects that are destroyed.
	moving map[string][]*node
	lost   map[string]bool
	// generated are the moving values that may be a part of a longer text.
	generated []string
}

func (m *matcher) fates() *fates {
	f := &fates{moving: map[string][]*node{}, lost: map[string]bool{}}
	for _, old := range m.pool {
		if !old.Deletes() {
			continue
		}
		saved := old.movedTo != nil && (old.movedTo != old || m.survives(old))
		for name, raw := range fields(old.Before) {
			computed := slices.Contains(handles, name) || old.kind.Role(name) == provider.Output ||
				saved && old.movedTo.After.Attr(name).HasUnknown() && !m.blockOf(old.movedTo).written[name]
			if !computed {
				continue
			}
			for _, text := range appendTexts(nil, raw) {
				stem := provider.Stem(text)
				switch {
				case !saved:
					f.lost[stem] = true
				case old.kind.Generated && len(f.generated) < maxSteps:
					f.generated = append(f.generated, text)
					fallthrough
				default:
					f.moving[stem] = append(f.moving[stem], old)
				}
			}
		}
	}
	return f
}

// moves reports whether the text comes from a moving object other than the one that holds it.
func (f *fates) moves(text string, holder *node) bool {
	_, unprefixed, _ := strings.Cut(text, ":") // As in serviceAccount:EMAIL.
	other := func(old *node) bool { return old.block != holder.block }
	return slices.ContainsFunc(f.moving[provider.Stem(text)], other) || slices.ContainsFunc(f.moving[provider.Stem(unprefixed)], other) ||
		slices.ContainsFunc(f.generated, func(value string) bool { return holds(text, value, true) })
}

func (f *fates) goes(text string) bool { return f.lost[provider.Stem(text)] }
