package match

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// instanceKey is one key of whatever a module instance repeats its blocks over.
type instanceKey struct {
	module, over string
	key          addrs.Key
}

// pairCountedAlong gives instances without a name the same moves as those of a block that is counted over the same list.
func (m *matcher) pairCountedAlong() {
	if !slices.ContainsFunc(m.open, func(n *node) bool { return len(n.best) > 0 && keyText(n.Address) != "" }) {
		return
	}
	over := map[*block][]string{}
	instanceKeys := func(n *node) []instanceKey {
		names, known := over[n.block]
		if !known {
			for _, reference := range m.blockOf(n).repetition() {
				names = append(names, fmt.Sprint(source.Names(reference)))
			}
			slices.Sort(names)
			names = []string{fmt.Sprint(names), fmt.Sprint([]string{fmt.Sprint([]string{n.Address.Type, n.Address.Name})})}
			over[n.block] = names
		}
		module := n.Address.Module.String()
		return []instanceKey{{module, names[0], n.Address.Key}, {module, names[1], n.Address.Key}}
	}
	leaders := map[instanceKey]*node{}
	for _, n := range m.pool {
		if n.movedFrom == nil || n.movedFrom == n || n.guessed || n.movedFrom.block != n.block || !slices.Equal(n.movedFrom.Address.Module, n.Address.Module) {
			continue
		}
		for _, s := range instanceKeys(n) {
			if other, taken := leaders[s]; taken && (other == nil || other.movedFrom.Address.Key != n.movedFrom.Address.Key) {
				leaders[s] = nil
			} else if s.over != "[]" {
				leaders[s] = n
			}
		}
	}
	for _, n := range m.open {
		var old *node
		if leader := leaders[instanceKeys(n)[0]]; leader != nil && m.countsLike(leader, n) {
			old = m.resourceOf(n.Address).byKey[leader.movedFrom.Address.Key]
		} else if n.kind.Generated {
			old = m.sameEntry(n)
		}
		if v := m.judge(old, n); old != n && v.fits() && !v.waiting && !v.relabelled && !v.unnamable {
			m.settle(old, n)
		}
	}
}

func (m *matcher) countsLike(leader, n *node) bool {
	theirs, ours := m.resourceOf(leader.Address), m.resourceOf(n.Address)
	return len(theirs.olds) == len(ours.olds) && len(theirs.news) == len(ours.news)
}

// sameEntry returns the instance that stood for the new one's list entry in the base. It speaks for generated values
// such as passwords, which belong to their entry although nothing in them shows it.
func (m *matcher) sameEntry(n *node) *node {
	if m.base == nil || !isNumbered(n.Address) {
		return nil
	}
	b := n.block
	if b.entries == nil {
		b.entries = map[string]*node{}
		for _, old := range b.nodes {
			if key := entryKey(m.base, old.StateAddress()); key != "" && old.hasOld() {
				_, repeated := b.entries[key]
				if b.entries[key] = old; repeated {
					b.entries[key] = nil
				}
			}
		}
	}
	return b.entries[entryKey(m.head, n.Address)]
}

// entryKey is the same for instances of a block that differ only in their innermost index and stand for equal entries.
func entryKey(root *source.Root, address addrs.Address) string {
	entry := listEntry(root, address)
	if entry == cty.NilVal {
		return ""
	}
	keys := slices.DeleteFunc(keysOf(address), addrs.Key.IsZero)
	return fmt.Sprint(keys[:len(keys)-1], entry.GoString())
}
