package match

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
)

// maxSteps bounds the references followed from one argument, and the instances that it is taken to refer to.
const maxSteps = 256

// parent is an instance that an argument refers to. The attribute is "" when the reference does not show it.
type parent struct {
	*node
	attribute string
}

// walk follows references through variables, outputs and locals to resources. It evaluates nothing, so it may find too much.
type walk struct {
	*instanceGraph
	parents []parent
	// opaque is set when some reference could not be followed, such as a local without source.
	opaque bool
	steps  int
}

// site is the instance of a block in which references stand.
type site struct {
	module addrs.ModulePath
	key    addrs.Key
	// peers counts the block's instances, and each is its for_each.
	peers int
	each  *tfjson.Expression
}

func (g *instanceGraph) follow(n *node, arg *argument) *walk {
	w := &walk{instanceGraph: g}
	at := site{module: n.Address.Module, key: n.Address.Key, each: g.blockOf(n).config.ForEachExpression}
	if !at.key.IsZero() {
		at.peers = len(g.resourceOf(n.Address).news)
	}
	w.visit(at, arg.references, false)
	return w
}

// visit follows the references of one expression. It is keyed if it picks an instance by the site's own key.
func (w *walk) visit(at site, references []hcl.Traversal, keyed bool) {
	keyed = keyed || slices.ContainsFunc(references, isOwnKey)
	for _, reference := range references {
		if w.steps++; w.steps > maxSteps {
			w.opaque = true
			return
		}
		switch ref, ok := addrs.ParseRef(reference); {
		case !ok || ref.Kind == addrs.Count:
		case ref.Kind == addrs.Each:
			if ref.Name == "value" && at.each != nil {
				w.visit(site{module: at.module, key: at.key, peers: at.peers}, w.references(at.each), true)
			}
		case ref.Kind == addrs.Variable:
			w.variable(at, ref.Name, keyed)
		case ref.Kind == addrs.Local:
			w.local(at, ref.Name, keyed)
		case ref.Kind == addrs.Module:
			w.call(at, ref, keyed)
		case ref.Kind == addrs.Resource || ref.Kind == addrs.Data:
			w.resource(at, ref, keyed)
		}
	}
}

func isOwnKey(reference hcl.Traversal) bool {
	ref, ok := addrs.ParseRef(reference)
	return ok && ref.IsOwnKey()
}

func (w *walk) variable(at site, name string, keyed bool) {
	if len(at.module) == 0 {
		return
	}
	call, last := w.blocks.Module(at.module).Call, len(at.module)-1
	if call == nil {
		return
	}
	outer := site{module: at.module[:last], key: at.key, peers: at.peers}
	if own := at.module[last]; !own.Key.IsZero() {
		outer, keyed = site{module: outer.module, key: own.Key, peers: len(w.keysOfCall(outer.module, own.Name)), each: call.ForEachExpression}, false
	}
	w.visit(outer, w.references(call.Expressions[name]), keyed)
}

func (w *walk) local(at site, name string, keyed bool) {
	if scope := w.head.Scope(at.module); scope != nil && scope.Module.Locals[name] != nil {
		w.visit(at, w.head.Traversals(scope.Module.Locals[name].Expr), keyed)
	} else {
		w.opaque = true
	}
}

func (g *instanceGraph) keysOfCall(module addrs.ModulePath, name string) []addrs.Key {
	g.indexAddresses()
	return g.modules[module.Child(name, addrs.Key{}).String()]
}

func (w *walk) call(at site, ref addrs.Ref, keyed bool) {
	name := ref.Name
	config := w.blocks.Module(at.module.Child(name, addrs.Key{})).Config
	if config == nil {
		return
	}
	key, output := ref.Selection()
	keys := w.keysOfCall(at.module, name)
	switch {
	case !key.IsZero() || len(keys) == 0:
		keys = []addrs.Key{key}
	case keyed && len(keys) == at.peers && sameSort(keys[0], at.key):
		keys = []addrs.Key{at.key}
	}
	outputs := []string{output}
	if output == "" {
		outputs = slices.Sorted(maps.Keys(config.Outputs))
	}
	for _, key := range keys[:min(len(keys), maxSteps+1)] {
		inner := site{module: at.module.Child(name, key), key: at.key, peers: at.peers}
		for _, output := range outputs {
			if declared := config.Outputs[output]; declared != nil {
				w.visit(inner, w.references(declared.Expression), keyed && key.IsZero())
			}
		}
	}
}

func (w *walk) resource(at site, ref addrs.Ref, keyed bool) {
	address := ref.In(at.module)
	key, attribute := ref.Selection()
	r := w.resourceOf(address)
	instances := r.news
	if key.IsZero() && keyed && len(instances) == at.peers {
		key = at.key
	}
	if one := r.byKey[key]; one != nil && one.hasNew() {
		instances = []*node{one}
	}
	if len(w.parents)+len(instances) > maxSteps {
		w.opaque = true
		return
	}
	for _, instance := range instances {
		if found := (parent{instance, attribute}); !slices.Contains(w.parents, found) {
			w.parents = append(w.parents, found)
		}
	}
}
