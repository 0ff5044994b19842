package match

import (
	"slices"
	"strconv"
	"strings"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// verdict is the result of comparing an old object with a new one.
type verdict struct {
	// refused is set when they are different objects, or a move would still replace the old one.
	refused bool
	// waiting is set when some link is undecided.
	waiting bool
	// unverified is set when some link could not be followed.
	unverified bool
	// named is set when a name, or for an attachment all that it attaches, is the same.
	named bool
	// unnamable is set when a name is unknown and could not be worked out.
	unnamable bool
	// labelled and relabelled say that a label, such as a Name tag, is the same or is not.
	labelled, relabelled bool
	// redescribed is set when the label that changed is only a description.
	redescribed bool
	// linked is set when the old object referred to the old self of a parent that moved.
	linked bool
	// slotted is set when a value that is dealt out by position was overlooked.
	slotted bool
	// changed is set when a setting would get another value, and added when one would get its first.
	changed, added bool
}

func (v verdict) fits() bool { return !v.refused }

func (v verdict) exact() bool { return !v.refused && !v.changed && !v.added }

// comparison is the work of one call to compare.
type comparison struct {
	*matcher
	verdict
	old, next *node
	links     []link
	// retargeted is set when a required setting changes, which makes an attachment another one.
	retargeted bool
}

func (m *matcher) compare(old, n *node) verdict {
	if !m.sameAccount(old, n) {
		return verdict{refused: true}
	}
	c := comparison{matcher: m, old: old, next: n, links: m.linksOf(n)}
	was := fields(old.Before)
	for name, value := range fields(n.After) {
		if identical(was[name], value) || n.kind.Role(name) == provider.Output || m.carries(n, name) {
			continue
		}
		if c.diff(old.Before.Attr(name), n.After.Attr(name), name); c.refused {
			return verdict{refused: true}
		}
	}
	c.compareLinks()
	c.compareNames()
	c.named = c.named || !c.refused && c.hasSameOnlyParent()
	if !c.named && !c.refused {
		c.compareLabels()
		c.named = !c.unnamable && !c.relabelled && !c.retargeted && m.isAttachment(n)
	}
	return c.verdict
}

func (c *comparison) diff(old, next plan.Value, path string) {
	k := c.next.kind
	staleBelow := slices.ContainsFunc(c.links, func(l link) bool { return l.stale && overlaps(l.path, path) })
	switch {
	case staleBelow && c.isStalePath(path), equal(old, next, path[strings.LastIndexByte(path, '.')+1:]):
	case shifted(c.old, c.next) && c.isSlot(c.next, path):
		c.slotted = true
	case k.ByValue(path) != nil && !staleBelow:
		c.refused, c.changed = c.refused || replacesByValue(k.Type, path, old, next), true
	case k.forces(path) && !staleBelow, provider.OnlyGrows(path) && isLess(next, old):
		c.refused = true
	case next.IsObject() && (k.Listed || staleBelow):
		everyField(old, next, func(name string) bool {
			c.diff(old.Attr(name), next.Attr(name), path+"."+name)
			return !c.refused
		})
	case next.IsList() && (k.ForcesBelow(path) || staleBelow || len(next.Elements()) == 1 && len(old.Elements()) == 1):
		for i := range max(len(old.Elements()), len(next.Elements())) {
			c.diff(old.Index(i), orEmpty(next.Index(i), old.Index(i)), path)
		}
	default:
		c.edit(old, path)
	}
}

// orEmpty turns a block that is gone into one without attributes, so that each of those can be judged.
func orEmpty(next, old plan.Value) plan.Value {
	if next.IsNull() && old.IsObject() {
		return plan.NewValue(map[string]any{}, nil, nil)
	}
	return next
}

func (c *comparison) edit(old plan.Value, path string) {
	k := c.next.kind
	top, _, _ := strings.Cut(path, ".")
	_, isText := old.Raw().(string)
	c.retargeted = c.retargeted || isText && k.Requires(path) && !provider.IsContent(path)
	switch {
	case k.forces(path), !k.Listed && !k.updates(top):
		c.refused = true
	case isEmpty(old.Raw()):
		c.added = true
	default:
		c.changed = true
	}
}

// replacesByValue takes a value that is unknown or hidden for one that does.
func replacesByValue(facts *provider.Type, path string, old, next plan.Value) bool {
	was, _ := old.Scalar()
	is, _ := next.Scalar()
	return next.HasUnknown() || isDigest(was) || isDigest(is) || facts.ByValue(path)(was, is)
}

// hasSameOnlyParent reports whether both are the one child of their type that some parent can have.
func (c *comparison) hasSameOnlyParent() bool {
	paths := c.next.kind.OnlyChildOf
	return len(paths) > 0 && !isEmpty(c.old.Before.Attr(paths[0]).Raw()) && !slices.ContainsFunc(paths, func(path string) bool {
		if at := slices.IndexFunc(c.links, func(l link) bool { return l.path == path }); at >= 0 {
			result := c.check(c.links[at], c.old)
			return result == differs || result == unverified
		}
		return !equal(c.old.Before.Attr(path), c.next.After.Attr(path), path) || c.next.After.Attr(path).HasUnknown()
	})
}

func (c *comparison) isStalePath(path string) bool {
	return slices.ContainsFunc(c.links, func(l link) bool { return l.stale && l.path == path })
}

func isLess(a, b plan.Value) bool {
	number := func(value plan.Value) float64 {
		text, _ := value.Scalar()
		parsed, _ := strconv.ParseFloat(text, 64) // What is no number counts as unset.
		return parsed
	}
	return number(a) > 0 && number(a) < number(b)
}

func (c *comparison) compareLinks() {
	k := c.next.kind
	for _, l := range c.links {
		result := c.check(l, c.old)
		names := slices.ContainsFunc(k.Names, func(name string) bool { return withoutIndexes(name) == l.path })
		c.linked = c.linked || result == agreesMoved
		c.waiting = c.waiting || result == undecided
		c.unverified = c.unverified || result == unverified
		switch {
		case result == differs && (names || k.ForcesBelow(l.path)):
			c.refused = true
		case result == differs:
			c.edit(c.old.Before.At(l.path), l.path)
		case names && c.spellsName(l, result):
			c.named = true
		case names:
			c.unnamable = true
		}
	}
	// What is set and unknown without referring to anything, such as timestamp(), will not come out the same.
	volatile := c.blockOf(c.next).volatile
	for _, path := range k.Forcing {
		if (volatile[path] || k.Requires(path)) && c.next.After.Attr(path).HasUnknown() && !c.next.After.Attr(path).IsList() && !c.isLinked(c.next, path) {
			c.refused = true
		}
	}
}

// spellsName reports whether an unknown name is sure to be the old one. That it holds the old random suffix is not enough:
// the rest may have changed from forum- to wiki-.
func (c *comparison) spellsName(l link, result outcome) bool {
	texts := textsAt(c.old.Before, l.path)
	if len(texts) == 0 {
		return false
	}
	if c.old == c.next && result != unverified || l.literals != nil && (!l.isTemplate() || !isDigest(texts[0])) {
		return true
	}
	if text, computed := c.recompute(l); computed && slices.Contains(texts, text) {
		return true
	}
	if given := c.givenName(c.next); given != "" && !isDigest(texts[0]) {
		c.refused = c.refused || !strings.Contains(strings.ToLower(texts[0]), strings.ToLower(given))
		return true
	}
	// A name that only repeats a parent's, as in a grant.
	return result != unverified && !slices.ContainsFunc(l.parents, func(p parent) bool { return p.kind == nil || p.kind.Generated })
}

func (c *comparison) compareNames() {
	for _, path := range c.next.kind.Names {
		old, next, bare := c.old.Before.At(path), c.next.After.At(path), withoutIndexes(path)
		switch {
		case next.HasUnknown() || c.isStalePath(bare) || c.carries(c.next, path) && c.old != c.next:
		case equal(old, next, path):
			c.named = c.named || !isEmpty(next.Raw()) && !strings.HasSuffix(path, ".namespace")
		case !c.slotted || !c.isSlot(c.next, bare):
			c.refused = true
		}
	}
	c.named = c.named && !c.unnamable
}

// compareLabels lets a description speak only for an object that has no better label.
func (c *comparison) compareLabels() {
	for _, weak := range []bool{false, true} {
		for name := range fields(c.next.After) {
			old, next, path := c.old.Before.Attr(name), c.next.After.Attr(name), name
			if tag := nameTag(next); tag != "" && (name == "tags" || name == "labels") && !weak {
				old, next, path = old.Attr(tag), next.Attr(tag), name+"."+tag
			} else if c.next.kind.Role(name) != provider.Label || provider.IsCosmetic(name) != weak {
				continue
			}
			switch {
			case isEmpty(old.Raw()) || isEmpty(next.Raw()) || c.carries(c.next, name) || c.isStalePath(name):
			case equal(old, next, name):
				c.labelled = true
			case !c.slotted || !c.isSlot(c.next, path):
				c.relabelled, c.redescribed = true, weak
			}
		}
		if c.labelled = c.labelled && !c.relabelled; c.labelled || c.relabelled {
			return
		}
	}
}

func nameTag(tags plan.Value) string {
	for _, tag := range []string{"Name", "name"} {
		if fields(tags)[tag] != nil {
			return tag
		}
	}
	return ""
}
