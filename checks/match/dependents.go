package match

import (
	"slices"
)

// votes collects what the dependents of a new object say that it was.
type votes struct {
	old *node
	// split is set when they disagree.
	split bool
	// dependentMoved is set when one of them has a name and changed its address too, and housed when it also cannot leave the object.
	dependentMoved, dependentForcesNew bool
}

// prior returns the old object that a dependent is, or most likely is, or nil.
func (m *matcher) prior(n *node) *node {
	if n.kind == nil || n.movedFrom != nil {
		if n.movedFrom == nil && n.inPlace() {
			return n
		}
		return n.movedFrom
	}
	if c, ok := n.sole(); ok && !n.closed && (c.old == n || m.plausible(hopeful(c), n)) {
		return c.old
	}
	if n.hasOld() && n.movedTo == nil && !isNumbered(n.Address) {
		return n
	}
	return nil
}

// hopeful assumes that the parents for which a candidate waits will turn out to have moved.
func hopeful(c candidate) candidate {
	c.linked = c.linked || c.waiting && (c.unnamable || c.labelled)
	return c
}

// dependents visits every link of every new object.
func (m *matcher) dependents(visit func(dependent *node, l link)) {
	for i := range m.nodes {
		if n := &m.nodes[i]; n.hasNew() && n.Deposed == "" && (n.kind != nil || !n.Actions.NoOp()) {
			for _, l := range m.linksOf(n) {
				visit(n, l)
			}
		}
	}
}

// mostLinksAway is how far the dependent that tells two twins apart may be from them.
const mostLinksAway = 3

// collectVotes asks the dependents of each open object. One that is undecided itself goes by the earlier votes on it.
func (m *matcher) collectVotes(earlier map[*node]*votes) map[*node]*votes {
	allVotes := map[*node]*votes{}
	m.dependents(func(dependent *node, l link) {
		// Of several instances of one block, a link that is not exact may mean any.
		for _, p := range l.parents {
			if p.kind == nil || p.closed || !l.exact && slices.ContainsFunc(l.parents, func(q parent) bool { return q.kind == p.kind && q.node != p.node }) {
				continue
			}
			was := m.prior(dependent)
			if vote := earlier[dependent]; was == nil && vote != nil && !vote.split && m.judge(vote.old, dependent).fits() {
				was = vote.old
			}
			old := m.mentioned(l, p, was)
			if old == nil {
				continue
			}
			if allVotes[p.node] == nil {
				allVotes[p.node] = &votes{old: old}
			}
			b := allVotes[p.node]
			b.split = b.split || b.old != old
			if was != dependent && m.hasName(dependent) {
				b.dependentMoved, b.dependentForcesNew = true, b.dependentForcesNew || dependent.kind.forces(l.path)
			}
		}
	})
	return allVotes
}

// pairByDependents pairs an object with the one whose value its dependents held before.
func (m *matcher) pairByDependents() {
	allVotes := m.collectVotes(nil)
	for range mostLinksAway - 1 {
		further := m.collectVotes(allVotes)
		if len(further) == len(allVotes) {
			break
		}
		allVotes = further
	}
	wanted := map[*node]int{}
	for _, b := range allVotes {
		wanted[b.old]++
	}
	for _, n := range m.open {
		b := allVotes[n]
		if b == nil || b.split || b.old == n || wanted[b.old] > 1 {
			continue
		}
		v := m.judge(b.old, n)
		vouched := (b.dependentForcesNew || b.dependentMoved && v.redescribed) && !shifted(b.old, n)
		if v.fits() && !v.waiting && !v.unnamable && (!v.relabelled || vouched) {
			m.settle(b.old, n)
			n.guessed = n.movedFrom != nil
		}
	}
}

func (m *matcher) hasName(n *node) bool {
	return slices.ContainsFunc(n.kind.Names, func(path string) bool { return !isEmpty(n.After.At(path).Raw()) })
}

// mentioned returns the one old object, of the parent's type, that the dependent's old self referred to.
func (m *matcher) mentioned(l link, p parent, dependent *node) *node {
	if dependent == nil {
		return nil
	}
	texts := textsAt(dependent.Before, l.path)
	olds := p.kind.olds
	if len(olds) > maxSteps {
		olds = m.holding(l, p, texts)
	}
	var found *node
	for _, old := range olds {
		if l.mentions(texts, p, old) {
			if found != nil {
				return nil
			}
			found = old
		}
	}
	return found
}

// holding looks up the old objects whose attribute is one of the texts, where there are too many to try each.
func (m *matcher) holding(l link, p parent, texts []string) []*node {
	attributes := []string{p.attribute}
	if p.attribute == "" {
		attributes = append([]string{"result"}, handles...)
	}
	var olds []*node
	for _, text := range texts[:min(len(texts), maxCandidates)] {
		if len(l.literals) == 2 && len(text) > len(l.literals[0])+len(l.literals[1]) {
			text = text[len(l.literals[0]) : len(text)-len(l.literals[1])]
		}
		for _, attribute := range attributes {
			if found := p.kind.lookUp(query{paths: []string{attribute}, sum: mix(0, text)}); len(found) == 1 && !slices.Contains(olds, found[0]) {
				olds = append(olds, found[0])
			}
		}
	}
	return olds
}
