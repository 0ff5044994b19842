package match

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// pairByAddress tells twins apart by their addresses: reader is more like this["reader"] than writer is.
func (m *matcher) pairByAddress() {
	type bid struct {
		n      *node
		c      candidate
		points int
		tied   bool
	}
	bids := map[*node]*bid{}
	favourites := map[*node]*node{}
	for _, n := range m.open {
		most := 0
		for _, c := range n.best {
			if c.old == n {
				delete(favourites, n)
				break
			}
			if c.rank() != c.old.strength {
				continue
			}
			points := m.addressSimilarity(c.old, n)
			if points > most {
				most, favourites[n] = points, c.old
			} else if points == most {
				delete(favourites, n)
			}
			if top := bids[c.old]; points > 0 && (top == nil || points > top.points) {
				bids[c.old] = &bid{n: n, c: c, points: points}
			} else if top != nil && points == top.points {
				top.tied = true
			}
		}
	}
	for _, n := range m.open {
		if top := bids[favourites[n]]; top != nil && top.n == n && !top.tied && !top.c.waiting && m.plausible(top.c, n) {
			m.guess(top.c, n)
		}
	}
}

// addressSimilarity counts the labels and keys that two addresses share. Positions count only between blocks of one size.
func (m *matcher) addressSimilarity(old, n *node) int {
	if shifted(old, n) {
		return 0
	}
	points := 0
	theirs := m.words(old, true)
	for _, word := range m.words(n, false) {
		if slices.Contains(theirs, word) && (withoutDigits(word) != "" || old.block.olds == n.block.news) {
			points += 2
		}
	}
	if points > 0 && keyText(old.Address) == keyText(n.Address) {
		points++
	}
	return points
}

// words returns an address's labels and keys, and for an old index the list entry that it stood for.
func (m *matcher) words(n *node, old bool) []string {
	words := []string{n.Address.Name}
	for _, call := range n.Address.Module {
		words = append(words, call.Name, keyName(call.Key))
	}
	words = append(words, keyName(n.Address.Key))
	if old {
		words = append(words, m.entryWords(n)...)
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

func (m *matcher) entryWords(old *node) []string {
	words, known := m.tokens[old]
	if known {
		return words
	}
	if entry := listEntry(m.base, old.StateAddress()); entry != cty.NilVal {
		for path, part := range cty.DeepValues(entry) {
			if len(path) < 2 && !part.IsNull() && part.Type() == cty.String {
				words = append(words, part.AsString())
			}
		}
	}
	m.tokens[old] = words
	return words
}

// listEntry returns the element of LIST for the innermost index of the address, where count = length(LIST), or cty.NilVal.
func listEntry(root *source.Root, address addrs.Address) cty.Value {
	scope, written, key := root.Scope(address.Module), root.Block(address), address.Key
	for written != nil && key.IsZero() && scope.Parent != nil {
		key, written, scope = scope.Path[len(scope.Path)-1].Key, scope.Call, scope.Parent
	}
	position, counted := key.Index()
	if written == nil || !counted {
		return cty.NilVal
	}
	count := written.Argument("count")
	if choice, ok := count.(*hclsyntax.ConditionalExpr); ok {
		count = choice.TrueResult
	}
	length, ok := count.(*hclsyntax.FunctionCallExpr)
	if !ok || length.Name != "length" || len(length.Args) != 1 {
		return cty.NilVal
	}
	list, _ := scope.Eval(length.Args[0], source.Instance{}).Unmark()
	if !list.IsKnown() || list.IsNull() || !list.Type().IsListType() && !list.Type().IsTupleType() || position >= list.LengthInt() {
		return cty.NilVal
	}
	if entry, _ := source.Unmark(list.Index(cty.NumberIntVal(int64(position)))); entry.IsWhollyKnown() {
		return entry
	}
	return cty.NilVal
}

// keysConflict reports whether the old object stood for one name and the new one stands for another.
func keysConflict(old, n *node) bool {
	names := func(address addrs.Address) []string {
		var names []string
		for _, key := range keysOf(address) {
			if name, named := key.Name(); named {
				names = append(names, name)
			}
		}
		return names
	}
	// A key that an author's moved block mistyped says nothing.
	was, is := names(old.StateAddress()), names(n.Address)
	if len(was) == 0 || len(is) == 0 {
		return false
	}
	if len(was) > len(is) {
		was, is = is, was
	}
	return slices.ContainsFunc(was, func(name string) bool { return !slices.Contains(is, name) })
}

// onlyWrapped reports whether an object kept its label and key, and only went into or came out of a module.
func onlyWrapped(old, next addrs.Address) bool {
	shorter := min(len(old.Module), len(next.Module))
	return old.Name == next.Name && old.Key == next.Key && slices.Equal(old.Module[:shorter], next.Module[:shorter])
}

// isEndOfPool reports whether an object leaves or joins a count of like instances that is there both before and after.
func (m *matcher) isEndOfPool(n *node) bool {
	if _, counted := n.Address.Key.Index(); !counted {
		return false
	}
	first := m.resourceOf(n.Address).byKey[addrs.IndexKey(0)]
	return first != nil && first.hasOld() && first.hasNew() && first.Previous == nil && !m.hasOwnValues(first)
}

// namesAlike reports whether a name that could not be worked out is likely the old one: it holds the old parent's value
// and is written in a block of the same label.
func (m *matcher) namesAlike(c candidate, n *node) bool {
	return c.linked && c.exact() && (onlyWrapped(c.old.Address, n.Address) || m.sameCall(c.old, n))
}

// sameCall reports whether both objects have one label, in modules that are called with the same arguments.
func (m *matcher) sameCall(old, n *node) bool {
	was, is := m.base.Nearest(addrs.Address{Module: old.StateAddress().Module}), m.head.Nearest(addrs.Address{Module: n.Address.Module})
	if was == nil || is == nil || old.Address.Name != n.Address.Name || keyText(old.Address) != keyText(n.Address) {
		return false
	}
	for name, argument := range is.Arguments {
		if before := was.Arguments[name]; before == nil || was.File.Text(before.Expr.Range()) != is.File.Text(argument.Expr.Range()) {
			return false
		}
	}
	return len(was.Arguments) == len(is.Arguments)
}
