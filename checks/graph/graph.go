// Package graph knows what refers to what, and so what waits for what, block by block as Terraform does.
// It reads the source where there is some, and elsewhere the plan's configuration, which lacks locals,
// dynamic blocks and lifecycle settings.
//
// It is part of the steadyplan program and is no public API.
package graph

import (
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// Graph is the configuration of one plan. It caches as it goes and is not safe for concurrent use.
type Graph struct {
	Root *Module

	plan  *plan.Plan
	edges map[Node]edges
	// assumed holds the references that fixes bring in.
	assumed map[Node][]Node
	reached map[Node]*reach
	// createdFirst is what has create_before_destroy, of its own or passed on.
	createdFirst *reach
	passedOnBy   map[Node]Node
}

type edges struct {
	to       []Node
	complete bool
}

// reach is all that some nodes depend on. It is partial when a reference could not be followed.
type reach struct {
	nodes   map[Node]bool
	partial bool
}

// New returns the graph of a plan. The source may be nil.
func New(p *plan.Plan, head *source.Root) *Graph {
	root := &Module{}
	if head != nil {
		root.Scope = head.Top
	}
	if p.Config != nil {
		root.Config = p.Config.RootModule
	}
	return &Graph{Root: root, plan: p, edges: map[Node]edges{}, assumed: map[Node][]Node{}, reached: map[Node]*reach{}}
}

// Module returns the call that a module instance belongs to.
func (g *Graph) Module(path addrs.ModulePath) *Module {
	m := g.Root
	for _, call := range path {
		m = m.Child(call.Name)
	}
	return m
}

// Node returns the block that an instance belongs to.
func (g *Graph) Node(address addrs.Address) Node {
	return Node{g.Module(address.Module), address.LocalName()}
}

// References returns what a node depends on directly, and whether that is all of it.
func (g *Graph) References(n Node) (to []Node, complete bool) {
	known, seen := g.edges[n]
	if !seen {
		known.to, known.complete = n.references()
		g.edges[n] = known
	}
	return append(slices.Clip(known.to), g.assumed[n]...), known.complete
}

// DependsOn reports whether one node is applied after another, and whether that answer is sure.
func (g *Graph) DependsOn(later, earlier Node) (depends, sure bool) {
	if g.reached[later] == nil {
		g.reached[later] = g.reachFrom(later)
	}
	r := g.reached[later]
	return r.nodes[earlier], r.nodes[earlier] || !r.partial
}

func (g *Graph) reachFrom(queue ...Node) *reach {
	r := &reach{nodes: map[Node]bool{}}
	for ; len(queue) > 0; queue = queue[1:] {
		next, complete := g.References(queue[0])
		r.partial = r.partial || !complete
		for _, n := range next {
			if !r.nodes[n] {
				r.nodes[n], queue = true, append(queue, n)
			}
		}
	}
	return r
}

// Assume notes that a fix makes one node depend on another.
func (g *Graph) Assume(later, earlier Node) {
	if depends, _ := g.DependsOn(later, earlier); !depends {
		g.assumed[later] = append(g.assumed[later], earlier)
		g.reached = map[Node]*reach{}
	}
}

// InCycles returns those of the nodes that depend on themselves.
func (g *Graph) InCycles(nodes []Node) []Node {
	const open, closed = 1, 2
	state, found := map[Node]int{}, false
	var visit func(Node)
	visit = func(n Node) {
		if found = found || state[n] == open; state[n] == 0 {
			state[n] = open
			next, _ := g.References(n)
			for _, each := range next {
				visit(each)
			}
			state[n] = closed
		}
	}
	for _, n := range nodes {
		visit(n)
	}
	if !found {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(n Node) bool {
		depends, _ := g.DependsOn(n, n)
		return !depends
	})
}
