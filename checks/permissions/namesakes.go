package permissions

import "slices"

// namesakes are the objects of one name. Every network may have a subnet called default, so they are indexed by place too.
type namesakes struct {
	all []object
	// byKind has, for a kind of place, the objects at each such place, and those of which it is not known.
	byKind map[string]*placed
}

type placed struct {
	at      map[string][]object
	unknown []object
}

// agreeing returns, in order of address, the objects that a name may mean.
func (n *namesakes) agreeing(wanted ref) []object {
	if n == nil {
		return nil
	}
	known, unknown := n.all, []object(nil)
	for _, p := range wanted.places {
		if index := n.placedBy(p.kind); len(index.at[p.value])+len(index.unknown) < len(known)+len(unknown) {
			known, unknown = index.at[p.value], index.unknown
		}
	}
	found := slices.DeleteFunc(slices.Concat(known, unknown), func(o object) bool { return !wanted.agrees(o.ref) })
	slices.SortFunc(found, func(a, b object) int { return a.Address.Compare(b.Address) })
	return found
}

func (n *namesakes) placedBy(kind string) *placed {
	if n.byKind[kind] == nil {
		index := &placed{at: map[string][]object{}}
		for _, o := range n.all {
			if value, known := o.ref.place(kind); known {
				index.at[value] = append(index.at[value], o)
			} else {
				index.unknown = append(index.unknown, o)
			}
		}
		n.byKind[kind] = index
	}
	return n.byKind[kind]
}
