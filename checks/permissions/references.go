package permissions

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/source"
)

func (n node) references() (next []node, complete bool) {
	m := n.module
	kind, name, _ := strings.Cut(n.name, ".")
	switch {
	case n.name == moduleEnd:
		return m.members(), m.scope != nil || m.config != nil
	case m.parent == nil && (n.name == moduleStart || kind == "var"):
		return nil, true
	case n.name == moduleStart:
		next, complete = m.arguments("count", "for_each", "depends_on")
		return append(next, node{m.parent, moduleStart}), complete
	case kind == "var":
		next, complete = m.arguments(name)
	case m.scope != nil:
		next, complete = m.written(kind, name, n.name), !m.scope.Module.Broken
	case kind == "local" && m.call != nil:
		// The plan does not say what a local is made from, so it may be any of the module's inputs.
		for name := range m.call.Expressions {
			next = append(next, node{m, "var." + name})
		}
	case kind == "output" && m.config != nil && m.config.Outputs[name] != nil:
		output := m.config.Outputs[name]
		next, complete = m.resolveAll(append(referencesIn(output.Expression), output.DependsOn...)), true
	case m.configured()[n.name] != nil:
		resource := m.configured()[n.name]
		expressions := slices.AppendSeq([]*tfjson.Expression{resource.CountExpression, resource.ForEachExpression}, maps.Values(resource.Expressions))
		next, complete = m.resolveAll(append(referencesIn(expressions...), resource.DependsOn...)), true
	}
	return append(next, node{m, moduleStart}), complete
}

// written returns what a local, output or resource refers to in the source.
func (m *module) written(kind, name, whole string) []node {
	var next []node
	visit := func(attribute *hclsyntax.Attribute) { next = append(next, m.referredToBy(attribute)...) }
	block := m.scope.Module.Resources[whole]
	switch kind {
	case "local":
		visit(m.scope.Module.Locals[name])
	case "output":
		block = m.scope.Module.Outputs[name]
	}
	if block != nil {
		source.Expressions(block.Syntax.Body, visit)
		for _, overriding := range block.Arguments {
			visit(overriding)
		}
	}
	return next
}

func (m *module) referredToBy(attribute *hclsyntax.Attribute) []node {
	if attribute == nil {
		return nil
	}
	var next []node
	for _, reference := range attribute.Expr.Variables() {
		names := source.Names(reference)
		if attribute.Name == "depends_on" && names[0] == "module" {
			names = names[:min(2, len(names))]
		}
		next = append(next, m.resolve(names)...)
	}
	return next
}

// arguments returns what some arguments of the module's call refer to.
func (m *module) arguments(names ...string) (next []node, complete bool) {
	for _, name := range names {
		switch {
		case m.parent.scope != nil && m.parent.scope.Module.Calls[m.name] != nil:
			next = append(next, m.parent.referredToBy(m.parent.scope.Module.Calls[m.name].Arguments[name])...)
		case m.call == nil:
			return nil, false
		case name == "depends_on":
			references := referencesIn(m.call.CountExpression, m.call.ForEachExpression)
			next = append(next, m.parent.resolveAll(append(references, m.call.DependsOn...))...)
		default:
			next = append(next, m.parent.resolveAll(referencesIn(m.call.Expressions[name]))...)
		}
	}
	return next, true
}

func (m *module) members() []node {
	resources, calls := slices.Collect(maps.Keys(m.configured())), []string(nil)
	var next []node
	if m.config != nil {
		calls = slices.Collect(maps.Keys(m.config.ModuleCalls))
	}
	if m.scope != nil {
		resources, calls = slices.Collect(maps.Keys(m.scope.Module.Resources)), slices.Collect(maps.Keys(m.scope.Module.Calls))
		for name := range m.scope.Module.Outputs {
			next = append(next, node{m, "output." + name})
		}
	}
	for _, name := range resources {
		next = append(next, node{m, name})
	}
	for _, name := range calls {
		next = append(next, node{m.child(name), moduleEnd})
	}
	return next
}

func (m *module) resolveAll(references []string) []node {
	var next []node
	for _, reference := range references {
		// The plan lists module.a beside each module.a.output, though only the output is waited for.
		if !slices.ContainsFunc(references, func(longer string) bool { return strings.HasPrefix(longer, reference+".") }) {
			unindexed, _, _ := strings.Cut(reference, "[")
			next = append(next, m.resolve(strings.Split(unindexed, "."))...)
		}
	}
	return next
}

func (m *module) resolve(names []string) []node {
	switch {
	case len(names) < 2 || slices.Contains([]string{"each", "count", "path", "terraform", "self"}, names[0]):
		return nil
	case names[0] == "module" && len(names) > 2:
		return []node{{m.child(names[1]), "output." + names[2]}}
	case names[0] == "module":
		return []node{{m.child(names[1]), moduleEnd}}
	case names[0] == "data" && len(names) > 2:
		return []node{{m, strings.Join(names[:3], ".")}}
	default:
		return []node{{m, names[0] + "." + names[1]}}
	}
}

func referencesIn(expressions ...*tfjson.Expression) []string {
	var references []string
	for _, expression := range expressions {
		if expression == nil || expression.ExpressionData == nil {
			continue
		}
		references = append(references, expression.References...)
		for _, block := range expression.NestedBlocks {
			references = append(references, referencesIn(slices.Collect(maps.Values(block))...)...)
		}
	}
	return references
}
