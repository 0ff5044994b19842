package match

import (
	"maps"
	"regexp"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// standIns evaluates the source with a marker in place of each unknown attribute. An argument that the plan has as
// unknown then comes out as "logs-MARKER", which shows both the very instance that it refers to and the text around it.
type standIns struct {
	root    *source.Root
	parents []parent
}

// Markers are lower-case letters and digits, which pass through lower, replace and jsonencode unchanged.
const markerStart, markerEnd = "zqstandin", "qz"

var marker = regexp.MustCompile(markerStart + `(\d+)` + markerEnd)

func (g *graph) openStandIns() *standIns {
	if g.standIns != nil {
		return g.standIns
	}
	s := &standIns{}
	marked := *g.plan
	marked.Changes = make([]*plan.Change, len(g.nodes))
	for i := range g.nodes {
		marked.Changes[i] = s.mark(&g.nodes[i])
	}
	s.root, g.standIns = g.head.Repo.Root(g.head.Dir, &marked), s
	return s
}

func (s *standIns) mark(n *node) *plan.Change {
	if !n.hasNew() || !n.After.HasUnknown() {
		return n.Change
	}
	values, unknown := maps.Clone(fields(n.After)), map[string]any{}
	for _, name := range n.After.Names() {
		switch value := n.After.Attr(name); {
		case value.IsUnknown():
			values[name] = markerStart + strconv.Itoa(len(s.parents)) + markerEnd
			s.parents = append(s.parents, parent{n, name})
		case value.HasUnknown():
			unknown[name] = true
		}
	}
	change := *n.Change
	change.After = plan.NewValue(values, unknown, nil)
	return &change
}

// evaluate returns the link that an unknown argument stands for, if the source shows it exactly.
func (g *graph) evaluate(n *node, arg *argument) (found link, exact bool) {
	if arg.expr == nil {
		return link{}, false
	}
	s := g.openStandIns()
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
