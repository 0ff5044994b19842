package match

import (
	"regexp"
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
}

// Markers are lower-case letters and digits, which pass through lower, replace and jsonencode unchanged.
const markerStart, markerEnd = "zqstandin", "qz"

var marker = regexp.MustCompile(markerStart + `(\d+)` + markerEnd)

func (g *graph) openPlaceholders() *placeholders {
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
	g.placeholders = s
	return s
}

// evaluate returns the link that an unknown argument stands for, if the source shows it exactly.
func (g *graph) evaluate(n *node, arg *argument) (found link, exact bool) {
	if arg.expr == nil {
		return link{}, false
	}
	s := g.openPlaceholders()
	scope, written := s.root.Scope(n.Address.Module), s.root.Block(n.Address)
	if written == nil {
		return link{}, false
	}
	value, _ := source.Unmark(scope.Eval(arg.expr, scope.Instance(written, n.Address.Key)))
	if value.IsNull() {
		return link{argument: arg}, true
	}
	if !value.IsWhollyKnown() {
		return link{}, false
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
