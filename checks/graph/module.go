package graph

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// Module is one module call, whatever its instances. Any of Scope, Config and Call may be nil.
type Module struct {
	Parent *Module
	Name   string
	// Scope is the module's source, without a key.
	Scope *source.Scope
	// Config and Call are the module and its call in the plan's configuration.
	Config *tfjson.ConfigModule
	Call   *tfjson.ModuleCall

	children   map[string]*Module
	configured map[string]*tfjson.ConfigResource
}

// Node is something in a module that is evaluated.
type Node struct {
	Module *Module
	// Name is a resource's local name, var.NAME, local.NAME or output.NAME, or one of the two names below.
	Name string
}

const (
	// moduleStart is what everything in a module depends on, and moduleEnd depends on everything in it.
	moduleStart = "<start>"
	moduleEnd   = "<end>"
)

// Start returns the node of the call's count, for_each and depends_on, on which all of the module depends.
func (m *Module) Start() Node { return Node{m, moduleStart} }

// End returns the node that depends on all of the module, as a reference to the whole call does.
func (m *Module) End() Node { return Node{m, moduleEnd} }

// Child returns a module that this one calls. Of one that it does not call, nothing is known.
func (m *Module) Child(name string) *Module {
	if m.children[name] == nil {
		child := &Module{Parent: m, Name: name}
		if m.Scope != nil {
			child.Scope = m.Scope.Child(name, addrs.Key{})
		}
		if m.Config != nil && m.Config.ModuleCalls[name] != nil {
			child.Call = m.Config.ModuleCalls[name]
			child.Config = child.Call.Module
		}
		if m.children == nil {
			m.children = map[string]*Module{}
		}
		m.children[name] = child
	}
	return m.children[name]
}

// Children returns the modules that this one calls, in order.
func (m *Module) Children() []*Module {
	var names []string
	if m.Scope != nil {
		names = slices.Sorted(maps.Keys(m.Scope.Module.Calls))
	} else if m.Config != nil {
		names = slices.Sorted(maps.Keys(m.Config.ModuleCalls))
	}
	children := make([]*Module, len(names))
	for i, name := range names {
		children[i] = m.Child(name)
	}
	return children
}

// All yields the module and every module below it.
func (m *Module) All() iter.Seq[*Module] {
	return func(yield func(*Module) bool) {
		for queue := []*Module{m}; len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].Children()...)
		}
	}
}

// Resources returns the module's resources and data sources, in no order.
func (m *Module) Resources() []Node {
	names := maps.Keys(m.configuredResources())
	if m.Scope != nil {
		names = maps.Keys(m.Scope.Module.Resources)
	}
	var nodes []Node
	for name := range names {
		nodes = append(nodes, Node{m, name})
	}
	return nodes
}

func (m *Module) configuredResources() map[string]*tfjson.ConfigResource {
	if m.configured == nil && m.Config != nil {
		m.configured = make(map[string]*tfjson.ConfigResource, len(m.Config.Resources))
		for _, resource := range m.Config.Resources {
			address := addrs.Address{Data: resource.Mode == tfjson.DataResourceMode, Type: resource.Type, Name: resource.Name}
			m.configured[cmp.Or(resource.Address, address.LocalName())] = resource
		}
	}
	return m.configured
}

// CallBlock returns the block that calls the module, or nil if its source is not here.
func (m *Module) CallBlock() *source.Block {
	if m.Parent == nil || m.Parent.Scope == nil {
		return nil
	}
	return m.Parent.Scope.Module.Calls[m.Name]
}

// Block returns a resource's block, or nil if its source is not here.
func (n Node) Block() *source.Block {
	if n.Module.Scope == nil {
		return nil
	}
	return n.Module.Scope.Module.Block(n.Name)
}

// Config returns a resource as the plan's configuration has it, or nil.
func (n Node) Config() *tfjson.ConfigResource { return n.Module.configuredResources()[n.Name] }
