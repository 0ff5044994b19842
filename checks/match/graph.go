package match

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// instanceGraph says which instances the arguments of a new object refer to. All its parts are built when first needed.
type instanceGraph struct {
	plan *plan.Plan
	head *source.Root

	nodes  []node
	blocks *graph.Graph
	// resources holds the instances of each resource, and modules the keys of each module call, by address.
	resources    map[string]*resource
	modules      map[string][]addrs.Key
	changes      map[*plan.Change]*node
	parsed       map[*tfjson.Expression][]hcl.Traversal
	placeholders *placeholders
}

// resource is a block within one instance of its module.
type resource struct {
	olds, news []*node
	byKey      map[addrs.Key]*node
}

func (g *instanceGraph) allNodes() []node {
	if g.nodes != nil {
		return g.nodes
	}
	g.nodes = make([]node, len(g.plan.Changes))
	g.parsed = map[*tfjson.Expression][]hcl.Traversal{}
	blocks := map[string]*block{}
	var b *block
	for i, change := range g.plan.Changes {
		if i == 0 || !sameBlock(change.Address, g.plan.Changes[i-1].Address) {
			name := change.Address.Block().String()
			if b = blocks[name]; b == nil {
				b = &block{}
				blocks[name] = b
			}
		}
		n := &g.nodes[i]
		if n.Change, n.block = change, b; change.Deposed != "" {
			continue
		}
		b.nodes = append(b.nodes, n)
		if n.hasOld() {
			b.olds++
		}
		if n.hasNew() {
			b.news++
		}
	}
	return g.nodes
}

func sameBlock(a, b addrs.Address) bool {
	return a.Name == b.Name && a.Type == b.Type && a.Data == b.Data &&
		slices.EqualFunc(a.Module, b.Module, func(a, b addrs.Call) bool { return a.Name == b.Name })
}

func (g *instanceGraph) indexAddresses() {
	if g.resources != nil {
		return
	}
	g.resources, g.modules = map[string]*resource{}, map[string][]addrs.Key{}
	seen := map[string]bool{}
	nodes := g.allNodes()
	var r *resource
	for i := range nodes {
		n := &nodes[i]
		if i == 0 || n.block != nodes[i-1].block || !slices.Equal(n.Address.Module, nodes[i-1].Address.Module) {
			name := n.Address.Resource().String()
			if r = g.resources[name]; r == nil {
				r = &resource{byKey: map[addrs.Key]*node{}}
				g.resources[name] = r
			}
		}
		if n.Deposed != "" {
			continue
		}
		if r.byKey[n.Address.Key] = n; n.hasOld() {
			r.olds = append(r.olds, n)
		}
		if !n.hasNew() {
			continue
		}
		if r.news = append(r.news, n); len(r.news) > 1 {
			continue
		}
		for path := n.Address.Module; len(path) > 0 && !seen[path.String()]; path = path[:len(path)-1] {
			last := path[len(path)-1]
			call := path[:len(path)-1].Child(last.Name, addrs.Key{}).String()
			seen[path.String()], g.modules[call] = true, append(g.modules[call], last.Key)
		}
	}
}

// resourceOf returns the instances that differ from the address only in their own key. It is never nil.
func (g *instanceGraph) resourceOf(address addrs.Address) *resource {
	g.indexAddresses()
	if r := g.resources[address.Resource().String()]; r != nil {
		return r
	}
	return &resource{}
}

func (g *instanceGraph) nodeAt(address addrs.Address) *node {
	return g.resourceOf(address).byKey[address.Key]
}

func (g *instanceGraph) nodeOf(change *plan.Change) *node {
	if g.changes == nil {
		g.changes = make(map[*plan.Change]*node, len(g.plan.Changes))
		for i, nodes := 0, g.allNodes(); i < len(nodes); i++ {
			g.changes[nodes[i].Change] = &nodes[i]
		}
	}
	return g.changes[change]
}

func (g *instanceGraph) references(expression *tfjson.Expression) []hcl.Traversal {
	references, known := g.parsed[expression]
	if !known {
		references = referencesOf(expression)
		g.parsed[expression] = references
	}
	return references
}
