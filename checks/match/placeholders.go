package match

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// placeholders evaluates the source with a marker in place of each unknown attribute. An argument that the plan has as
// unknown then comes out as "logs-MARKER", which shows both the very instance that it refers to and the text around it.
type placeholders struct {
	root    *source.Root
	parents []parent
	// other has different markers, to show where a function has cut one up or hashed it.
	other *source.Root
}

// Markers are lower-case letters and digits, which pass through lower, replace and jsonencode unchanged.
const markerStart, markerEnd = "zqstandin", "qz"

const otherMarker = "xjothermarkerjx"

var marker = regexp.MustCompile(markerStart + `(\d+)` + markerEnd)

func (g *instanceGraph) openPlaceholders() *placeholders {
	if g.placeholders != nil {
		return g.placeholders
	}
	s := &placeholders{}
	nodes := make(map[*plan.Change]*node, len(g.nodes))
	for i := range g.nodes {
		nodes[g.nodes[i].Change] = &g.nodes[i]
	}
	s.root = g.head.With(g.head.Repo, source.Options{Value: func(object source.Object) cty.Value {
		return object.Filled(func(name string, planned plan.Value) cty.Value {
			if nodes[object.Change] == nil || !planned.IsUnknown() {
				return cty.NilVal
			}
			s.parents = append(s.parents, parent{nodes[object.Change], name})
			return cty.StringVal(markerStart + strconv.Itoa(len(s.parents)-1) + markerEnd)
		})
	}})
	s.other = g.head.With(g.head.Repo, source.Options{Value: func(object source.Object) cty.Value {
		return object.Filled(func(_ string, planned plan.Value) cty.Value {
			if nodes[object.Change] == nil || !planned.IsUnknown() {
				return cty.NilVal
			}
			return cty.StringVal(otherMarker)
		})
	}})
	g.placeholders = s
	return s
}

// evaluate returns the link that an unknown argument stands for, if the source shows it exactly.
func (g *instanceGraph) evaluate(n *node, arg *argument) (found link, exact bool) {
	if arg.expr == nil {
		return link{}, false
	}
	s := g.openPlaceholders()
	value := valueIn(s.root, n, arg)
	if value.IsNull() {
		return link{argument: arg}, true
	}
	if !value.IsWhollyKnown() {
		return link{}, false
	}
	if value.Type() == cty.String && marker.ReplaceAllString(value.AsString(), "") != "" &&
		!valueIn(s.other, n, arg).RawEquals(cty.StringVal(marker.ReplaceAllString(value.AsString(), otherMarker))) {
		return link{computedIn: n}, false
	}
	found = link{argument: arg, exact: true}
	for path, part := range cty.DeepValues(value) {
		if part.IsNull() || part.Type() != cty.String {
			continue
		}
		for _, match := range marker.FindAllStringSubmatch(part.AsString(), -1) {
			i, err := strconv.Atoi(match[1])
			if err != nil || i >= len(s.parents) {
				return link{}, false
			}
			found.parents = append(found.parents, s.parents[i])
		}
		if len(path) == 0 && !isDigest(part.AsString()) {
			found.literals = marker.Split(part.AsString(), -1)
		}
	}
	return found, len(found.parents) > 0
}

func valueIn(root *source.Root, n *node, arg *argument) cty.Value {
	scope, written := root.Scope(n.Address.Module), root.Block(n.Address)
	if written == nil {
		return cty.DynamicVal
	}
	value, _ := source.Unmark(scope.Eval(arg.expr, scope.Instance(written, n.Address.Key)))
	return value
}

// recomputeBudget bounds the resource instances that may be gone through to recompute values.
const recomputeBudget = 2_000_000

// recompute evaluates a computed link with the values that its parents will have once all moves are made.
// It fails while one of them is undecided or new.
func (m *matcher) recompute(l link) (text string, ok bool) {
	if l.computedIn == nil {
		return "", false
	}
	pasts, id := map[*plan.Change]*node{}, fmt.Sprintf("%p %s", l.computedIn, l.path)
	for _, p := range l.parents {
		if pasts[p.Change], _ = m.past(p); pasts[p.Change] == nil {
			return "", false
		}
		id += fmt.Sprintf(" %p", pasts[p.Change])
	}
	if _, done := m.recomputed[id]; !done && len(m.recomputed)*len(m.nodes) < recomputeBudget {
		root := m.head.With(m.head.Repo, source.Options{Value: func(object source.Object) cty.Value {
			return object.Filled(func(name string, _ plan.Value) cty.Value {
				if was := pasts[object.Change]; was != nil {
					return source.FromPlan(was.Before.Attr(name))
				}
				return cty.NilVal
			})
		}})
		if m.recomputed == nil {
			m.recomputed = map[string]string{}
		}
		m.recomputed[id] = ""
		hidden := slices.ContainsFunc(l.parents, func(p parent) bool {
			return slices.ContainsFunc(textsAt(pasts[p.Change].Before, p.attribute), isDigest)
		})
		if value := valueIn(root, l.computedIn, l.argument); !hidden && value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
			m.recomputed[id] = value.AsString()
		}
	}
	return m.recomputed[id], m.recomputed[id] != ""
}
