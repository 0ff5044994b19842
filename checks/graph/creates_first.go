package graph

import (
	"slices"
	"strings"
)

// CreatesFirst reports whether a resource has create_before_destroy, of its own or from something that depends on it.
// For a module whose text is not here, only the plan's replacements tell.
func (g *Graph) CreatesFirst(n Node) bool {
	if g.createdFirst == nil {
		setting := g.settingCreateFirst()
		for _, change := range g.plan.Changes {
			if change.Actions.CreateBeforeDestroy() {
				setting = append(setting, g.Node(change.Address))
			}
		}
		g.createdFirst = g.reachFrom(slices.Clone(setting)...)
		for _, resource := range setting {
			g.createdFirst.nodes[resource] = true
		}
	}
	return g.createdFirst.nodes[n]
}

// CreatesFirstFor returns the resource in whose source create_before_destroy is written: this one, or else the nearest
// that depends on it. It fails if there is none in the source that is here.
func (g *Graph) CreatesFirstFor(n Node) (Node, bool) {
	if g.passedOnBy == nil {
		g.passedOnBy = map[Node]Node{}
		queue := g.settingCreateFirst()
		for _, resource := range queue {
			g.passedOnBy[resource] = resource
		}
		for ; len(queue) > 0; queue = queue[1:] {
			next, _ := g.References(queue[0])
			for _, each := range next {
				if _, seen := g.passedOnBy[each]; !seen {
					g.passedOnBy[each], queue = g.passedOnBy[queue[0]], append(queue, each)
				}
			}
		}
	}
	from, found := g.passedOnBy[n]
	return from, found
}

// settingCreateFirst returns, in order, the resources whose source has the setting.
func (g *Graph) settingCreateFirst() []Node {
	var setting []Node
	for m := range g.Root.All() {
		own := slices.DeleteFunc(m.Resources(), func(resource Node) bool { return !resource.Block().MaySet("create_before_destroy") })
		slices.SortFunc(own, func(a, b Node) int { return strings.Compare(a.Name, b.Name) })
		setting = append(setting, own...)
	}
	return setting
}
