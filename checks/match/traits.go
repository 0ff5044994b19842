package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// isAttachment reports whether an object is told from others by what it joins or belongs to, as a grant or a bucket's
// policy is. What can be tagged stands by itself, and two of those can be alike in everything.
func (m *matcher) isAttachment(n *node) bool {
	values := fields(n.After)
	_, tagged := values["tags"]
	_, labelled := values["labels"]
	if tagged || labelled || n.kind.Generated || !n.kind.Listed {
		return false
	}
	b := m.blockOf(n)
	return slices.ContainsFunc(n.kind.Forcing, func(path string) bool {
		text, _ := values[path].(string)
		return n.kind.Role(path) == provider.Setting && (text != "" && (b.written[path] || b.config == nil) || m.isLinked(n, path))
	})
}

// isSlot reports whether a block deals out an attribute by position, as with cidrsubnet(base, 8, count.index):
// it is of that kind, is not read from the list that is counted over, and no position gets another value.
func (m *matcher) isSlot(n *node, path string) bool {
	top, _, _ := strings.Cut(path, ".")
	if !provider.IsSlot(path) && path != "tags.Name" && path != "description" && !m.namedByPosition(n, path) || n.kind.Role(top) == provider.Place {
		return false
	}
	b := m.blockOf(n)
	if slot, known := b.slots[path]; known {
		return slot
	}
	if b.slots == nil {
		b.slots = map[string]bool{}
	}
	list := b.repetition()
	fromList := func(reference hcl.Traversal) bool {
		return reference.RootName() == "each" && !isOwnKey(reference) || slices.ContainsFunc(list, func(counted hcl.Traversal) bool {
			return slices.Equal(source.Names(counted), source.Names(reference))
		})
	}
	b.slots[path] = slices.ContainsFunc(b.arguments, func(arg *argument) bool {
		return overlaps(arg.path, path) && variesByInstance(n, arg) && (arg.path != path || !slices.ContainsFunc(arg.references, fromList))
	}) && !slices.ContainsFunc(b.nodes, func(peer *node) bool {
		return peer.hasOld() && peer.hasNew() && !slices.EqualFunc(valuesAt(peer.Before, path), valuesAt(peer.After, path),
			func(old, next plan.Value) bool { return equal(old, next, "") })
	})
	return b.slots[path]
}

// variesByInstance reports whether an argument can differ between the instances of its block.
func variesByInstance(n *node, arg *argument) bool {
	repeated := slices.ContainsFunc(n.Address.Module, func(call addrs.Call) bool { return !call.Key.IsZero() })
	return slices.ContainsFunc(arg.references, func(reference hcl.Traversal) bool {
		root := reference.RootName()
		return root == "each" || root == "count" || repeated && (root == "var" || root == "local")
	})
}

// hasOwnValues reports whether the block gives the instance a text of its own, so that equal values say something.
func (m *matcher) hasOwnValues(n *node) bool {
	b := m.blockOf(n)
	return b.config == nil || slices.ContainsFunc(b.arguments, func(arg *argument) bool {
		own := slices.ContainsFunc(arg.references, func(r hcl.Traversal) bool { return r.RootName() == "each" || r.RootName() == "count" })
		top, _, _ := strings.Cut(arg.path, ".")
		return (own || variesByInstance(n, arg) && (n.kind.Role(top) == provider.Label || top == "tags")) &&
			slices.ContainsFunc(textsAt(n.After, arg.path), func(text string) bool { return withoutDigits(text) != "" })
	})
}

// givenName returns the name that the call of the object's module passes in, which is by custom a part of the object's own.
func (m *matcher) givenName(n *node) string {
	if len(n.Address.Module) == 0 {
		return ""
	}
	call := m.blocks.Module(n.Address.Module).Call
	if call == nil {
		return ""
	}
	for _, variable := range []string{"name", "name_prefix", "prefix", "identifier"} {
		expression := call.Expressions[variable]
		if expression == nil || expression.ExpressionData == nil {
			continue
		}
		if text, _ := expression.ConstantValue.(string); !isDigest(text) {
			return text
		}
	}
	return ""
}

// namedByPosition reports whether each object of a block has its position in its name, and some are replaced under theirs.
// Where they are updated instead, an edit of their settings is as likely as a shift.
func (m *matcher) namedByPosition(n *node, path string) bool {
	if !slices.Contains(n.kind.Names, path) || !isNumbered(n.Address) {
		return false
	}
	b := n.block
	if b.namedByPosition == nil {
		found := slices.ContainsFunc(b.nodes, func(peer *node) bool { return peer.hasNew() && peer.hasOld() && peer.Deletes() }) &&
			!slices.ContainsFunc(b.nodes, func(peer *node) bool {
				name, _ := peer.Before.At(path).Scalar()
				position := strings.FieldsFunc(keyName(peer.Address.Key), func(r rune) bool { return !isDigit(r) })
				return peer.hasOld() && len(position) > 0 && !spellsPosition(name, position[len(position)-1])
			})
		b.namedByPosition = &found
	}
	return *b.namedByPosition
}

// spellsPosition also takes a name that counts from 1, or pads with zeros.
func spellsPosition(name, position string) bool {
	index, _ := strconv.Atoi(position)
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return !isDigit(r) }), func(digits string) bool {
		number, err := strconv.Atoi(digits)
		return err == nil && (number == index || number == index+1)
	})
}
