package match

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// link is an argument whose planned value says nothing about identity, because it comes from another object that may
// itself have moved. It is compared through that object: did the old value come from the parent's old self?
type link struct {
	*argument
	parents []parent
	// exact is set when the value comes from all the parents. Otherwise it comes from some of them.
	exact bool
	// literals, if known, are the texts before, between and after the parents' values.
	literals []string
	// opaque is set when the value may come from something that is not among the parents.
	opaque bool
	// stale is set when the value is known, but is that of the object which happens to be at the parent's position.
	stale bool
	// computedIn is the new object, if its value comes from the parents by way of a function such as substr.
	computedIn *node
}

func (g *instanceGraph) linksOf(n *node) []link {
	if n.resolved {
		return n.links
	}
	n.resolved = true
	for _, arg := range g.blockOf(n).arguments {
		if isUnknownAt(n.After, arg.path) {
			// An argument that comes from nothing unknown is null, and so left to the provider.
			if found := g.unknownLink(n, arg); len(found.parents) > 0 || found.opaque {
				n.links = append(n.links, found)
			}
		} else if found, ok := g.staleLink(n, arg); ok {
			n.links = append(n.links, found)
		}
	}
	return n.links
}

func (g *instanceGraph) isLinked(n *node, path string) bool {
	return slices.ContainsFunc(g.linksOf(n), func(l link) bool { return overlaps(l.path, path) })
}

func isUnknownAt(value plan.Value, path string) bool {
	top, _, nested := strings.Cut(path, ".")
	return value.Attr(top).HasUnknown() && (!nested || slices.ContainsFunc(valuesAt(value, path), plan.Value.HasUnknown))
}

func (g *instanceGraph) unknownLink(n *node, arg *argument) link {
	found, exact := g.evaluate(n, arg)
	if !exact {
		w := g.follow(n, arg)
		found = link{argument: arg, opaque: w.opaque, computedIn: found.computedIn, parents: slices.DeleteFunc(w.parents, func(p parent) bool {
			return !p.After.HasUnknown() || p.attribute != "" && !p.After.Attr(p.attribute).HasUnknown()
		})}
	}
	// A data source that waits for the apply has no old value in the plan.
	if slices.ContainsFunc(found.parents, func(p parent) bool { return p.Address.Data }) {
		found.opaque, found.exact, found.literals = true, false, nil
	}
	return found
}

// staleLink finds in a known value the computed attribute of a numbered instance that stays in place, such as a password.
func (g *instanceGraph) staleLink(n *node, arg *argument) (link, bool) {
	if n.kind == nil || !isNumbered(n.Address) || !slices.ContainsFunc(arg.references, mayReachResource(n)) {
		return link{}, false
	}
	texts := textsAt(n.After, arg.path)
	found := link{argument: arg, exact: true, stale: true}
	longest, hidden := "", false
	for _, p := range g.follow(n, arg).parents {
		if p.kind == nil || !isNumbered(p.Address) {
			continue
		}
		hidden = hidden || p.kind.Generated && p.inPlace() && slices.ContainsFunc(texts, isDigest)
		for name := range fields(p.After) {
			text, _ := p.After.Attr(name).Scalar()
			if p.attribute != "" && p.attribute != name || text == "" ||
				!slices.ContainsFunc(texts, func(in string) bool { return holds(in, text, p.kind.Generated) }) || !g.isStale(p.node, name, text) {
				continue
			}
			if len(found.parents) > 0 && found.parents[0].node != p.node {
				return link{}, false
			}
			if len(text) > len(longest) || len(text) == len(longest) && name < found.parents[0].attribute {
				longest, found.parents = text, []parent{{p.node, name}}
			}
		}
	}
	if longest == "" && hidden {
		// Packing has hidden the document that holds the generated value.
		return link{argument: arg, opaque: true, stale: true}, true
	}
	if len(texts) == 1 && longest != "" && strings.Count(texts[0], longest) == 1 {
		found.literals = strings.Split(texts[0], longest)
	}
	return found, longest != ""
}

// isStale reports whether an attribute belongs to a position rather than to an object: it is left over from the state,
// or is made from a value that is, as a name with a random suffix and the email address made from that name are.
func (g *instanceGraph) isStale(n *node, attribute, text string) bool {
	return g.carries(n, attribute) && n.kind.distinguishes(attribute, text) || slices.ContainsFunc(g.linksOf(n), func(l link) bool {
		value, _ := n.After.Attr(l.path).Scalar()
		return l.stale && value != "" && (l.path == attribute || !g.blockOf(n).written[attribute] && holds(text, value, false))
	})
}

// carries reports whether an attribute of an object that stays in place is left over from the state, rather than configured.
func (g *instanceGraph) carries(n *node, attribute string) bool {
	if !n.inPlace() {
		return false
	}
	b := g.blockOf(n)
	return n.kind.Role(attribute) == provider.Output ||
		b.config != nil && !b.written[attribute] && identical(n.Before.Attr(attribute).Raw(), n.After.Attr(attribute).Raw())
}

// outcome is what a link says about one old object.
type outcome int

const (
	differs outcome = iota
	// undecided means that a parent has no verdict yet.
	undecided
	unverified
	// agrees means that the old value came from the parents, and agreesMoved that one of them changed address.
	agrees
	agreesMoved
)

// past returns the old object that the parent would be once all moves are made, if that is decided.
func (m *matcher) past(p parent) (old *node, decided bool) {
	switch {
	case p.kind == nil && p.inPlace():
		return p.node, true
	case p.kind != nil && !p.closed:
		return nil, false
	case p.movedFrom == p.node && !m.survives(p.node):
		return nil, true
	default:
		return p.movedFrom, true
	}
}

// survives reports whether an object that is its own origin would be kept once all moves are made.
func (m *matcher) survives(n *node) bool {
	if !n.Deletes() {
		return true
	}
	if n.Reason != tfjson.ActionReasonReplaceBecauseCannotUpdate && n.Reason != "" || len(n.ReplacePaths) == 0 {
		return false
	}
	return !slices.ContainsFunc(n.ReplacePaths, func(path string) bool {
		return !slices.ContainsFunc(m.linksOf(n), func(l link) bool {
			return overlaps(l.path, withoutIndexes(path)) && m.check(l, n) == agreesMoved
		})
	})
}

func overlaps(a, b string) bool {
	return a == b || strings.HasPrefix(a, b+".") || strings.HasPrefix(b, a+".")
}

// check compares a link of a new object with the same argument of an old one.
func (m *matcher) check(l link, old *node) outcome {
	texts := textsAt(old.Before, l.path)
	if len(texts) == 0 {
		if l.opaque && len(l.parents) == 0 {
			return unverified
		}
		return differs
	}
	result, pending := differs, false
	values := make([]string, len(l.parents))
	for i, p := range l.parents {
		was, decided := m.past(p)
		if pending = pending || !decided; !decided {
			continue
		}
		if was != nil && p.attribute != "" {
			values[i], _ = was.Before.Attr(p.attribute).Scalar()
		}
		found := was != nil && l.mentions(texts, p, was)
		switch {
		case !found && l.exact && (was == nil || !l.isTemplate()):
			return differs
		case !found && !l.exact:
		case was != p.node || p.Deletes():
			result = agreesMoved
		default:
			result = max(result, agrees)
		}
	}
	switch text, computed := m.recompute(l); {
	case computed && !isDigest(texts[0]) && !slices.Contains(texts, text):
		return differs
	case computed && !isDigest(texts[0]) && slices.ContainsFunc(l.parents, func(p parent) bool { return p.movedFrom != p.node || p.Deletes() }):
		return agreesMoved
	case computed && !isDigest(texts[0]):
		return agrees
	case l.isTemplate() && !slices.ContainsFunc(texts, func(text string) bool { return l.spells(values, text) }):
		return differs
	case pending && (l.exact || result == differs):
		return undecided
	case result == differs && l.opaque:
		return unverified
	default:
		return result
	}
}

func (l link) isTemplate() bool {
	return slices.ContainsFunc(l.literals, func(text string) bool { return text != "" })
}
