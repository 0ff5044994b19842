package match

import (
	"slices"
	"strconv"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/provider"
)

// maxCandidates is how many old objects are compared with one new object. More than that are looked up by more attributes.
const maxCandidates = 16

// keysPath stands for an address's keys among the paths of a query.
const keysPath = "[]"

// index holds a type's old objects by the digest of some of their attributes.
type index struct {
	buckets map[uint64][]*node
}

// query is the paths to look up by, and the digest of the values wanted there.
type query struct {
	paths []string
	sum   uint64
}

func (q *query) add(path string, raw any) {
	q.paths, q.sum = append(q.paths, path), mix(q.sum, raw)
}

func mix(sum uint64, raw any) uint64 { return sum*1099511628211 + digest(raw) }

func (k *kind) lookUp(q query) []*node {
	signature := strings.Join(q.paths, " ")
	found := k.indexes[signature]
	if found == nil {
		found = &index{buckets: map[uint64][]*node{}}
		k.indexes[signature] = found
		for _, old := range k.olds {
			var sum uint64
			for _, path := range q.paths {
				if path == keysPath {
					sum = mix(sum, keyText(old.Address))
				} else {
					sum = mix(sum, old.Before.At(path).Raw())
				}
			}
			found.buckets[sum] = append(found.buckets[sum], old)
		}
	}
	return found.buckets[q.sum]
}

func keyText(address addrs.Address) string {
	var text strings.Builder
	for _, key := range keysOf(address) {
		if name := keyName(key); name != "" {
			text.WriteString(name + "\x00")
		}
	}
	return text.String()
}

func keyName(key addrs.Key) string {
	if i, counted := key.Index(); counted {
		return strconv.Itoa(i)
	}
	name, _ := key.Name()
	return name
}

// candidates returns the old objects that could be the new one. If it is crowded, they are only the likeliest of many.
func (m *matcher) candidates(n *node) (olds []*node, crowded bool) {
	olds = n.kind.olds
	if len(olds) <= maxCandidates {
		return olds, false
	}
	q := query{paths: make([]string, 0, 8)}
	for _, narrow := range []func(*node, *query){m.byNames, m.byForcing, m.byParents, m.byLabels, m.bySettings} {
		before := len(q.paths)
		if narrow(n, &q); len(q.paths) == before {
			continue
		}
		if olds = n.kind.lookUp(q); len(olds) <= maxCandidates {
			return olds, false
		}
	}
	q.add(keysPath, keyText(n.Address))
	if olds = n.kind.lookUp(q); len(olds) > maxCandidates {
		olds = nil
	}
	return olds, true
}

// byValue adds an attribute to the query if it is sure to have the same digest in the old object.
func (m *matcher) byValue(n *node, q *query, path string) {
	value := n.After.At(path)
	if isEmpty(value.Raw()) || value.HasUnknown() || slices.Contains(q.paths, path) || m.carries(n, path) || strings.HasSuffix(path, "image") {
		return
	}
	bare := withoutIndexes(path)
	if n.block.olds > 0 && m.isSlot(n, bare) || m.isLinked(n, bare) {
		return
	}
	q.add(path, value.Raw())
}

func (m *matcher) byNames(n *node, q *query) {
	for _, path := range n.kind.Names {
		m.byValue(n, q, path)
	}
}

func (m *matcher) byForcing(n *node, q *query) {
	for _, path := range n.kind.Forcing {
		if _, set := fields(n.After)[path]; set {
			m.byValue(n, q, path)
		}
	}
}

// byParents adds the values that links will have once their parents are moved.
func (m *matcher) byParents(n *node, q *query) {
	for _, l := range m.linksOf(n) {
		if len(l.parents) != 1 || strings.Contains(l.path, ".") || l.opaque || l.literals == nil && l.exact {
			continue
		}
		was, _ := m.past(l.parents[0])
		if was == nil {
			continue
		}
		attribute := l.parents[0].attribute
		if attribute == "" {
			attribute = "id"
		}
		value, _ := was.Before.Attr(attribute).Scalar()
		if l.literals != nil {
			value = strings.Join(l.literals, value)
		}
		// The guess that an argument is just the parent's attribute is used only if some old object bears it out.
		if len(n.kind.lookUp(query{paths: []string{l.path}, sum: mix(0, value)})) > 0 {
			q.add(l.path, value)
		}
	}
}

func (m *matcher) byLabels(n *node, q *query) {
	for _, path := range []string{"display_name", "tags.Name"} {
		m.byValue(n, q, path)
	}
}

func (m *matcher) bySettings(n *node, q *query) {
	var names []string
	for name, value := range fields(n.After) {
		if !isEmpty(value) && n.kind.Role(name) != provider.Output {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		m.byValue(n, q, name)
	}
}
