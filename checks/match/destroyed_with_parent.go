package match

import (
	"slices"
)

// destroyedWithParent finds pairs that live in a parent which is destroyed and created again under its old name, as a database does in a
// server that changes region. Their values agree, but they go with the parent, and after a move nothing would create them again.
func (m *matcher) destroyedWithParent() []*node {
	lost := map[string][]*kind{}
	for _, old := range m.pool {
		if !old.Deletes() || old.movedTo != nil && (old.movedTo != old || m.survives(old)) {
			continue
		}
		for _, path := range old.kind.Names {
			if name, _ := old.Before.At(path).Scalar(); name != "" && !slices.Contains(lost[name], old.kind) {
				lost[name] = append(lost[name], old.kind)
			}
		}
	}
	var doubts []*node
	for _, n := range m.pool {
		if len(lost) > 0 && n.movedFrom != nil && n.movedFrom != n && m.livesIn(n, lost) {
			doubts = append(doubts, n)
		}
	}
	return doubts
}

// livesIn reports whether an object is bound to a new parent that takes one of the lost names.
func (m *matcher) livesIn(n *node, lost map[string][]*kind) bool {
	for _, arg := range m.blockOf(n).arguments {
		name, _ := n.After.Attr(arg.path).Scalar()
		if lost[name] == nil || !n.kind.forces(arg.path) {
			continue
		}
		// A reference may stand for several instances, of which one that is kept is enough.
		kept, renewed := false, false
		for _, p := range m.follow(n, arg).parents {
			if slices.Contains(lost[name], p.kind) && isNamed(p.node, name) {
				was, _ := m.past(p)
				kept, renewed = kept || was != nil, renewed || was == nil && p.Creates()
			}
		}
		if renewed && !kept {
			return true
		}
	}
	return false
}

func isNamed(n *node, name string) bool {
	return slices.ContainsFunc(n.kind.Names, func(path string) bool {
		text, _ := n.After.At(path).Scalar()
		return text == name
	})
}
