package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

func (n Node) references() (next []Node, complete bool) {
	m := n.Module
	kind, name, _ := strings.Cut(n.Name, ".")
	switch {
	case n.Name == moduleEnd:
		return m.members(), m.Scope != nil || m.Config != nil
	case m.Parent == nil && (n.Name == moduleStart || kind == "var"):
		return nil, true
	case n.Name == moduleStart:
		next, complete = m.arguments("count", "for_each", "depends_on")
		return append(next, m.Parent.Start()), complete
	case kind == "var":
		next, complete = m.arguments(name)
	case m.Scope != nil:
		next, complete = n.written(), !m.Scope.Module.Broken
	case kind == "local" && m.Call != nil:
		// The plan does not say what a local is made from, so it may be any of the module's inputs.
		for name := range m.Call.Expressions {
			next = append(next, Node{m, "var." + name})
		}
	case kind == "output" && m.Config != nil && m.Config.Outputs[name] != nil:
		output := m.Config.Outputs[name]
		next, complete = m.resolveAll(append(plan.ReferencesIn(output.Expression), output.DependsOn...)), true
	case n.Config() != nil:
		resource := n.Config()
		expressions := slices.AppendSeq([]*tfjson.Expression{resource.CountExpression, resource.ForEachExpression}, maps.Values(resource.Expressions))
		next, complete = m.resolveAll(append(plan.ReferencesIn(expressions...), resource.DependsOn...)), true
	}
	return append(next, m.Start()), complete
}

// written returns what a local, output or resource refers to in the source.
func (n Node) written() []Node {
	m, block := n.Module, n.Block()
	switch kind, name, _ := strings.Cut(n.Name, "."); kind {
	case "local":
		return m.referredToBy(m.Scope.Module.Locals[name])
	case "output":
		block = m.Scope.Module.Outputs[name]
	}
	var next []Node
	for _, attribute := range block.Attributes() {
		next = append(next, m.referredToBy(attribute)...)
	}
	return next
}

func (m *Module) referredToBy(attribute *hclsyntax.Attribute) []Node {
	if attribute == nil {
		return nil
	}
	var next []Node
	for _, ref := range m.Scope.Root.Refs(attribute.Expr) {
		if attribute.Name == "depends_on" {
			ref.Rest = nil
		}
		if n, ok := m.Resolve(ref); ok {
			next = append(next, n)
		}
	}
	return next
}

// Resolve returns the node that a reference in the module leads to. Names such as count.index lead to none.
func (m *Module) Resolve(ref addrs.Ref) (Node, bool) {
	switch _, output := ref.Selection(); {
	case ref.Kind == addrs.Variable:
		return Node{m, "var." + ref.Name}, true
	case ref.Kind == addrs.Local:
		return Node{m, "local." + ref.Name}, true
	case ref.Kind == addrs.Module && output != "":
		return Node{m.Child(ref.Name), "output." + output}, true
	case ref.Kind == addrs.Module:
		return m.Child(ref.Name).End(), true
	default:
		return Node{m, ref.Name}, ref.IsBlock()
	}
}

// arguments returns what some arguments of the module's call refer to.
func (m *Module) arguments(names ...string) (next []Node, complete bool) {
	for _, name := range names {
		switch call := m.CallBlock(); {
		case call != nil:
			next = append(next, m.Parent.referredToBy(call.Arguments[name])...)
		case m.Call == nil:
			return nil, false
		case name == "depends_on":
			references := plan.ReferencesIn(m.Call.CountExpression, m.Call.ForEachExpression)
			next = append(next, m.Parent.resolveAll(append(references, m.Call.DependsOn...))...)
		default:
			next = append(next, m.Parent.resolveAll(plan.ReferencesIn(m.Call.Expressions[name]))...)
		}
	}
	return next, true
}

func (m *Module) members() []Node {
	next := m.Resources()
	if m.Scope != nil {
		for name := range m.Scope.Module.Outputs {
			next = append(next, Node{m, "output." + name})
		}
	}
	for _, child := range m.Children() {
		next = append(next, child.End())
	}
	return next
}

func (m *Module) resolveAll(references []string) []Node {
	var next []Node
	for _, ref := range plan.ParseReferences(references) {
		if n, ok := m.Resolve(ref); ok {
			next = append(next, n)
		}
	}
	return next
}
