package rekey

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// identityFields returns the fields of the elements from which the objects get their identity: their names or,
// for an object without one such as a grant or a rule, all that replaces it. Two entries may differ in any one of them.
func identityFields(group *RepeatGroup, s *site) []field {
	reader := fieldReader{scope: s.scope, element: s.elements[0]}
	for _, paths := range []func(*provider.Type) []string{
		func(facts *provider.Type) []string { return facts.Names },
		func(facts *provider.Type) []string { return facts.Forcing },
	} {
		for _, member := range group.Blocks {
			reader.instance = s.scope.Instance(member, s.instanceKeys[0])
			for _, exprs := range argumentsBehind(s.scope, member, s.instanceKeys[0], paths) {
				if fields := reader.fieldsIn(exprs); len(fields) > 0 {
					return fields
				}
			}
		}
	}
	return nil
}

// argumentsBehind returns, for a resource or for each one in a called module, the block's own expressions that set some attributes.
func argumentsBehind(scope *source.Scope, block *source.Block, key addrs.Key, paths func(*provider.Type) []string) [][]hclsyntax.Expression {
	if block.Syntax.Type == "resource" {
		var exprs []hclsyntax.Expression
		for _, path := range paths(provider.For(block.Syntax.Labels[0])) {
			exprs = append(exprs, block.ExpressionsAt(path)...)
		}
		return [][]hclsyntax.Expression{exprs}
	}
	child := scope.Child(block.Name(), key)
	if block.Syntax.Type != "module" || child == nil {
		return nil
	}
	var all [][]hclsyntax.Expression
	for _, inner := range child.Module.Blocks("resource") {
		var given []hclsyntax.Expression
		for _, expr := range argumentsBehind(child, inner, addrs.Key{}, paths)[0] {
			for _, step := range child.Follow(expr) {
				if step.Kind == source.VariableStep && step.Scope == child && block.Arguments[step.Name] != nil {
					given = append(given, block.Argument(step.Name))
				}
			}
		}
		all = append(all, given)
	}
	return all
}

// fieldReader finds the fields that expressions read of one instance's element.
type fieldReader struct {
	scope    *source.Scope
	instance source.Instance
	element  cty.Value
}

func (r fieldReader) fieldsIn(exprs []hclsyntax.Expression) []field {
	var fields []field
	for _, expr := range exprs {
		_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
			f, ok := r.fieldAt(node)
			if ok && !slices.ContainsFunc(fields, func(other field) bool { return other.suffix == f.suffix }) {
				fields = append(fields, f)
			}
			return nil
		})
	}
	return fields
}

func (r fieldReader) fieldAt(node hclsyntax.Node) (field, bool) {
	var whole hclsyntax.Expression
	var steps hcl.Traversal
	optional := false
	switch e := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if len(e.Traversal) > 2 && e.Traversal.RootName() == "each" {
			whole, steps = &hclsyntax.ScopeTraversalExpr{Traversal: e.Traversal[:2]}, e.Traversal[2:]
		}
	case *hclsyntax.RelativeTraversalExpr:
		whole, steps = e.Source, e.Traversal
	case *hclsyntax.IndexExpr:
		whole, steps = e.Collection, hcl.Traversal{hcl.TraverseIndex{Key: source.Literal(e.Key)}}
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "lookup" && len(e.Args) > 1 {
			whole, steps, optional = e.Args[0], hcl.Traversal{hcl.TraverseIndex{Key: source.Literal(e.Args[1])}}, len(e.Args) > 2
		}
	}
	if whole == nil || !source.RefersTo(whole, "count") && !source.RefersTo(whole, "each") ||
		source.Compare(r.element, r.scope.Eval(whole, r.instance)) > source.Unsure {
		return field{}, false
	}
	f, ok := field{optional: optional}, true
	for _, step := range steps[:min(len(steps), maxFieldPath)] {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			f, ok = f.inner(cty.StringVal(step.Name))
		case hcl.TraverseIndex:
			f, ok = f.inner(step.Key)
		}
		if !ok {
			break
		}
	}
	return f, ok
}

// identityKey returns the key that is made of the identity's fields, as far as they can be in a key, or nil.
func identityKey(group *RepeatGroup, sites []*site) keyShape {
	var shape keyShape
	fields := identityFields(group, sites[0])
	for _, f := range fields {
		present, hasDefault := false, f.optional
		f.optional = false
		for _, s := range sites {
			for _, element := range s.elements {
				switch value, found := f.valueIn(element); {
				case !found:
					f.optional = true
				case value.IsNull():
					f.optional, f.nullable = true, true
				default:
					kind := value.Type()
					present, f.number = true, kind == cty.Number || kind == cty.Bool
					f.list = f.list || kind.IsListType() || kind.IsTupleType() || kind.IsSetType()
				}
			}
		}
		// An entry that leaves out its only field would have no key.
		f.optional = f.optional || hasDefault && len(fields) > 1
		if (present || f.optional) && f.assess(group, sites) {
			shape = append(shape, f)
		}
	}
	if len(shape) > maxIdentityParts {
		return nil
	}
	return shape
}

// identityUnknown reports whether a part of some entry's identity is not known before an apply. A key without it would not last.
func identityUnknown(group *RepeatGroup, sites []*site) bool {
	for _, f := range identityFields(group, sites[0]) {
		for _, s := range sites {
			for _, element := range s.elements {
				if value, found := f.valueIn(element); found && !value.IsWhollyKnown() {
					return true
				}
			}
		}
	}
	return false
}
