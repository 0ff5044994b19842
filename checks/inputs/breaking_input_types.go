package inputs

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// constraint is a variable's type, with the bare list and map that old modules still have.
func constraint(variable *source.Block) cty.Type {
	if expr := variable.Argument("type"); expr != nil {
		switch hcl.ExprAsKeyword(expr) {
		case "list":
			return cty.List(cty.DynamicPseudoType)
		case "map":
			return cty.Map(cty.DynamicPseudoType)
		}
	}
	kind, _ := source.VariableType(variable)
	return kind
}

// narrowing names the first thing that the old type takes and the new one rejects or drops, or returns nil.
func narrowing(old, now cty.Type, path string) finding.Text {
	isSequence := func(kind cty.Type) bool { return kind.IsListType() || kind.IsSetType() }
	switch {
	case now == cty.DynamicPseudoType || old.Equals(now) || old.IsPrimitiveType() && now == cty.String:
		return nil
	case isSequence(old) && isSequence(now), old.IsMapType() && now.IsMapType():
		return narrowing(old.ElementType(), now.ElementType(), path+"[*]")
	case old.IsObjectType() && now.IsObjectType():
		return narrowedObject(old, now, path)
	case old.IsObjectType() && now.IsMapType():
		for _, name := range slices.Sorted(maps.Keys(old.AttributeTypes())) {
			if what := narrowing(old.AttributeType(name), now.ElementType(), path+"."+name); what != nil {
				return what
			}
		}
		return nil
	case old.IsTupleType() && (isSequence(now) || now.IsTupleType() && now.Length() == old.Length()):
		for i, element := range old.TupleElementTypes() {
			if what := narrowing(element, elementType(now, i), path+"[*]"); what != nil {
				return what
			}
		}
		return nil
	case path == "":
		return finding.Textf("changes from %s to %s", code(typeName(old)), code(typeName(now)))
	default:
		return finding.Textf("changes from %s to %s at %s", code(typeName(old)), code(typeName(now)), code(path))
	}
}

func elementType(sequence cty.Type, index int) cty.Type {
	if sequence.IsTupleType() {
		return sequence.TupleElementType(index)
	}
	return sequence.ElementType()
}

func narrowedObject(old, now cty.Type, path string) finding.Text {
	for _, name := range slices.Sorted(maps.Keys(now.AttributeTypes())) {
		if !now.AttributeOptional(name) && (!old.HasAttribute(name) || old.AttributeOptional(name)) {
			return finding.Textf("now requires the attribute %s", code(path+"."+name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old.AttributeTypes())) {
		if !now.HasAttribute(name) {
			return finding.Textf("now ignores the attribute %s", code(path+"."+name))
		}
		if what := narrowing(old.AttributeType(name), now.AttributeType(name), path+"."+name); what != nil {
			return what
		}
	}
	return nil
}

// typeName leaves out what objects and tuples hold.
func typeName(kind cty.Type) string {
	switch {
	case kind == cty.DynamicPseudoType:
		return "any"
	case kind.IsListType():
		return "list(" + typeName(kind.ElementType()) + ")"
	case kind.IsSetType():
		return "set(" + typeName(kind.ElementType()) + ")"
	case kind.IsMapType():
		return "map(" + typeName(kind.ElementType()) + ")"
	default:
		return kind.FriendlyName()
	}
}

// rejects reports whether a call fails on a variable as it is now. It goes by the caller's files and by no plan, so that
// every root gives the same answer.
func (c moduleChange) rejects(variable, call *source.Block) bool {
	required := variable.Arguments["default"] == nil
	if call.Argument(variable.Name()) == nil {
		return required
	}
	return slices.ContainsFunc(c.passed(variable, call), func(value cty.Value) bool {
		if value.IsNull() {
			return required && refusesNull(variable)
		}
		return value.Type() != cty.DynamicPseudoType && source.Conform(value, variable).Type() == cty.DynamicPseudoType
	})
}

// passed returns what each instance of a call gives a variable.
func (c moduleChange) passed(variable, call *source.Block) []cty.Value {
	argument := call.Argument(variable.Name())
	if argument == nil {
		return nil
	}
	caller := c.repo.Root(call.Module.Dir, &plan.Plan{Failed: true, OpenTofu: true}).Top
	instances, _ := caller.Instances(call)
	if len(instances) == 0 || !source.RefersTo(argument, "each") {
		instances = []source.Instance{{}}
	}
	values := make([]cty.Value, len(instances))
	for i, instance := range instances {
		value, _ := source.Unmark(caller.Eval(argument, instance))
		if kind, name := bareReference(argument); kind == "var" && !value.IsKnown() && caller.Module.Variables[name] != nil {
			value = cty.UnknownVal(constraint(caller.Module.Variables[name]).WithoutOptionalAttributesDeep())
		}
		values[i] = value
	}
	return values
}

// outputUses returns where a call's module refers to one of its outputs, with or without an index or splat between.
func outputUses(call *source.Block, output string) []use {
	named := func(steps hcl.Traversal) bool {
		for _, step := range steps {
			if attribute, ok := step.(hcl.TraverseAttr); ok {
				return attribute.Name == output
			}
		}
		return false
	}
	return slices.DeleteFunc(references(call.Module, "module", call.Name()), func(u use) bool {
		reference, _ := u.trail[0].(*hclsyntax.ScopeTraversalExpr)
		steps := slices.Clone(reference.Traversal[2:])
		for _, outer := range u.trail[1:] {
			switch outer := outer.(type) {
			case *hclsyntax.RelativeTraversalExpr:
				steps = append(steps, outer.Traversal...)
			case *hclsyntax.SplatExpr:
				if each, ok := outer.Each.(*hclsyntax.RelativeTraversalExpr); ok {
					steps = append(steps, each.Traversal...)
				}
			case *hclsyntax.ForExpr:
				for _, inner := range outer.ValExpr.Variables() {
					if inner.RootName() == outer.ValVar && named(append(slices.Clip(steps), inner[1:]...)) {
						return false
					}
				}
			}
		}
		return !named(steps)
	})
}
