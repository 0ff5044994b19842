package match

import "slices"

// sources returns the parents whose change alters the arguments at a path.
func (g *instanceGraph) sources(n *node, path string) []parent {
	var parents []parent
	for _, arg := range g.blockOf(n).arguments {
		switch {
		case path != "" && !overlaps(arg.path, path):
		case isUnknownAt(n.After, arg.path):
			parents = append(parents, g.unknownLink(n, arg).parents...)
		case slices.ContainsFunc(arg.references, mayReachResource(n)):
			parents = append(parents, slices.DeleteFunc(g.follow(n, arg).parents, func(p parent) bool { return !changesWith(n, arg, p) })...)
		}
	}
	return parents
}

// changesWith reports whether a known argument goes from an attribute's old value to its new one, as when a parent is renamed.
func changesWith(n *node, arg *argument, p parent) bool {
	has := func(texts []string, value string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return holds(text, value, false) })
	}
	for name := range fields(p.After) {
		was, _ := p.Before.Attr(name).Scalar()
		is, _ := p.After.Attr(name).Scalar()
		if (p.attribute == "" || p.attribute == name) && was != is && was != "" &&
			has(textsAt(n.Before, arg.path), was) && has(textsAt(n.After, arg.path), is) {
			return true
		}
	}
	return false
}
