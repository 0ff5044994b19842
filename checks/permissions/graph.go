package permissions

import (
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// graph knows what waits for what, block by block as Terraform does. It reads the source where there is some, and
// elsewhere the plan's configuration, which lacks locals, dynamic blocks and lifecycle settings.
type graph struct {
	plan *plan.Plan
	root *module
	// added holds the references that fixes bring in.
	added   map[node][]node
	reached map[node]*reach
	// early lists the resources that set create_before_destroy.
	early func() []node
}

// module is one module call, whatever its instances. Either of source and config may be nil.
type module struct {
	parent    *module
	name      string
	scope     *source.Scope
	config    *tfjson.ConfigModule
	call      *tfjson.ModuleCall
	children  map[string]*module
	resources map[string]*tfjson.ConfigResource
}

// node is a resource's local name, var.NAME, local.NAME or output.NAME, or one of the two names below.
type node struct {
	module *module
	name   string
}

const (
	// moduleStart is what everything in a module waits for, and moduleEnd waits for everything in it.
	moduleStart = "<start>"
	moduleEnd   = "<end>"
)

// reach is all that one node waits for. It is partial when a reference could not be followed.
type reach struct {
	nodes   map[node]bool
	partial bool
}

func newGraph(p *plan.Plan, head *source.Root) *graph {
	root := &module{}
	if head != nil {
		root.scope = head.Top
	}
	if p.Config != nil {
		root.config = p.Config.RootModule
	}
	g := &graph{plan: p, root: root, added: map[node][]node{}, reached: map[node]*reach{}}
	g.early = sync.OnceValue(g.findEarly)
	return g
}

func (m *module) child(name string) *module {
	if m.children[name] == nil {
		child := &module{parent: m, name: name}
		if m.scope != nil {
			child.scope = m.scope.Child(name, addrs.Key{})
		}
		if m.config != nil && m.config.ModuleCalls[name] != nil {
			child.call = m.config.ModuleCalls[name]
			child.config = child.call.Module
		}
		if m.children == nil {
			m.children = map[string]*module{}
		}
		m.children[name] = child
	}
	return m.children[name]
}

// configured returns the module's resources in the plan's configuration, by local name.
func (m *module) configured() map[string]*tfjson.ConfigResource {
	if m.resources == nil && m.config != nil {
		m.resources = make(map[string]*tfjson.ConfigResource, len(m.config.Resources))
		for _, resource := range m.config.Resources {
			if resource != nil {
				m.resources[addrs.Address{Data: resource.Mode == tfjson.DataResourceMode, Type: resource.Type, Name: resource.Name}.LocalName()] = resource
			}
		}
	}
	return m.resources
}

func (g *graph) module(path addrs.ModulePath) *module {
	m := g.root
	for _, call := range path {
		m = m.child(call.Name)
	}
	return m
}

func (g *graph) node(address addrs.Address) node {
	return node{g.module(address.Module), address.LocalName()}
}

// waitsFor reports whether one node is applied after another, and whether that answer is sure.
func (g *graph) waitsFor(later, earlier node) (waits, sure bool) {
	r := g.reached[later]
	if r == nil {
		r = &reach{nodes: map[node]bool{}}
		for queue := []node{later}; len(queue) > 0; queue = queue[1:] {
			next, complete := queue[0].references()
			r.partial = r.partial || !complete
			for _, n := range append(next, g.added[queue[0]]...) {
				if !r.nodes[n] {
					r.nodes[n] = true
					queue = append(queue, n)
				}
			}
		}
		g.reached[later] = r
	}
	return r.nodes[earlier], r.nodes[earlier] || !r.partial
}

// link notes that a fix makes one node wait for another.
func (g *graph) link(later, earlier node) {
	g.added[later] = append(g.added[later], earlier)
	clear(g.reached)
}
