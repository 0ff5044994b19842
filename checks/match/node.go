package match

import (
	"slices"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// node is one change: an old object, a new one, or one of each.
type node struct {
	*plan.Change
	block *block
	// kind is nil for a change that takes no part in pairing.
	kind *kind

	links    []link
	resolved bool
	// doubted is set once a pairing of the new object was retracted.
	doubted bool
	progress
}

// progress is what one attempt has found out about a node.
type progress struct {
	// movedTo is the node whose new object is this one's old object, and origin the reverse. Either may be the node itself.
	movedTo, movedFrom *node
	closed             bool
	// waiting is set while the new object refers to one that has no verdict yet.
	waiting bool
	// best are the old objects that fit the new one best.
	best []candidate
	// claims counts the new objects that want the old one with the greatest strength.
	claims, strength int
	// guessed is set when the pairing holds only if the objects around it turn out to be paired too.
	guessed bool
}

// kind holds what is known of one resource type in this plan.
type kind struct {
	*provider.Type
	olds    []*node
	indexes map[string]*index
	// replacing are the paths that force a replacement somewhere in the plan, and updating the attributes that do not.
	replacing, updating map[string]bool
	counts              map[string]map[string]int
}

func (n *node) hasOld() bool { return n.Before.IsObject() }

func (n *node) hasNew() bool { return n.After.IsObject() }

// Deletes also holds under destroy = false, where the old object lives on but leaves the state all the same.
func (n *node) Deletes() bool { return n.Change.Deletes() || n.Abandons() }

// inPlace reports whether the plan keeps the object at this address, so that After still has its computed values.
func (n *node) inPlace() bool { return n.hasOld() && n.hasNew() && !n.Deletes() }

func (m *matcher) fillPool() {
	nodes := m.allNodes()
	for i := range nodes {
		n := &nodes[i]
		if n.Address.Data || n.Deposed != "" || n.Importing || n.Actions.Forget() && !n.Deletes() ||
			n.inPlace() && !isNumbered(n.Address) && (n.Previous == nil || n.Actions.NoOp() && n.Previous.Key == n.Address.Key) {
			continue
		}
		if m.kinds[n.Address.Type] == nil {
			m.kinds[n.Address.Type] = &kind{Type: provider.For(n.Address.Type), indexes: map[string]*index{}, replacing: map[string]bool{}}
		}
		n.kind = m.kinds[n.Address.Type]
		if n.hasOld() {
			n.kind.olds = append(n.kind.olds, n)
		}
		for _, path := range n.ReplacePaths {
			n.kind.replacing[withoutIndexes(path)] = true
		}
		m.pool = append(m.pool, n)
	}
}

func (k *kind) forces(path string) bool {
	return k.Forces(path) || k.replacing[path] || k.Role(path) == provider.Place
}

// updates reports whether the plan shows an attribute of an unlisted type changing without a replacement.
func (k *kind) updates(attribute string) bool {
	if k.updating == nil {
		k.updating = map[string]bool{}
		for _, n := range k.olds {
			for name := range fields(n.After) {
				if n.inPlace() && !equal(n.Before.Attr(name), n.After.Attr(name), name) {
					k.updating[name] = true
				}
			}
		}
	}
	return k.updating[attribute] || provider.IsCosmetic(attribute)
}

// distinguishes reports whether only one old object of the type has this value in the attribute.
func (k *kind) distinguishes(attribute, text string) bool {
	if k.counts == nil {
		k.counts = map[string]map[string]int{}
	}
	if k.counts[attribute] == nil {
		k.counts[attribute] = map[string]int{}
		for _, old := range k.olds {
			held, _ := old.Before.Attr(attribute).Scalar()
			k.counts[attribute][held]++
		}
	}
	return text != "" && k.counts[attribute][text] == 1
}

// keysOf returns the keys of an address's module calls, and then its own.
func keysOf(address addrs.Address) []addrs.Key {
	const usualDepth = 4 // A constant size stays off the heap.
	keys := make([]addrs.Key, 0, usualDepth)
	for _, call := range address.Module {
		keys = append(keys, call.Key)
	}
	return append(keys, address.Key)
}

// isNumbered reports whether any key of the address could be a position, such as 1, "1" or "rule-1".
func isNumbered(address addrs.Address) bool {
	numbered := func(key addrs.Key) bool {
		name, _ := key.Name()
		_, counted := key.Index()
		return counted || strings.ContainsFunc(name, isDigit)
	}
	return numbered(address.Key) || slices.ContainsFunc(address.Module, func(call addrs.Call) bool { return numbered(call.Key) })
}

// shifted reports whether the two addresses differ only in positions within one block.
func shifted(old, n *node) bool {
	if old.block != n.block || old == n {
		return false
	}
	from, to, stored := keysOf(old.Address), keysOf(n.Address), keysOf(old.StateAddress())
	for i := range from {
		fromName, named := from[i].Name()
		toName, _ := to[i].Name()
		switch {
		case from[i] == to[i]:
		case !sameSort(from[i], to[i]), len(stored) == len(from) && !sameSort(stored[i], from[i]):
			return false
		// Where both keys are free, a moved block does the job, whatever the numbers in them mean.
		case named && (!old.hasNew() && !n.hasOld() || withoutDigits(fromName) != withoutDigits(toName)):
			return false
		}
	}
	return true
}

func sameSort(a, b addrs.Key) bool {
	_, aCounted := a.Index()
	_, bCounted := b.Index()
	return aCounted == bCounted && a.IsZero() == b.IsZero()
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func withoutDigits(text string) string { return strings.Join(strings.FieldsFunc(text, isDigit), "") }

func withoutIndexes(path string) string {
	if !strings.Contains(path, ".") {
		return path
	}
	return strings.Join(slices.DeleteFunc(strings.Split(path, "."), func(step string) bool { return withoutDigits(step) == "" }), ".")
}
