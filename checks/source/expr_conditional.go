package source

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
)

// conditional also evaluates a choice between a resource's instances and nothing. Terraform has their type from the schema.
// A plan's JSON has none, so a null or an empty list in one instance makes HCL find their types inconsistent.
type conditional struct {
	*hclsyntax.ConditionalExpr
	written *hclsyntax.ConditionalExpr
}

// branch keeps its result, since evaluating it twice would double the work at each level of nesting.
type branch struct {
	hclsyntax.Expression
	value    cty.Value
	problems hcl.Diagnostics
}

func (b *branch) Value(context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	b.value, b.problems = b.Expression.Value(context)
	return b.value, b.problems
}

func (c conditional) Value(context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	taken, other := &branch{Expression: c.TrueResult}, &branch{Expression: c.FalseResult}
	watched, written := *c.ConditionalExpr, c.written.TrueResult
	watched.TrueResult, watched.FalseResult = taken, other
	value, problems := watched.Value(context)
	if !problems.HasErrors() || taken.problems.HasErrors() || other.problems.HasErrors() {
		return value, problems
	}
	condition, _ := c.Condition.Value(context)
	condition, marks := condition.Unmark()
	if condition.RawEquals(cty.False) {
		taken, other, written = other, taken, c.written.FalseResult
	} else if !condition.RawEquals(cty.True) {
		return value, problems
	}
	kind, nothing := taken.value.Type(), other.value.Type()
	if kind.IsTupleType() && nothing.Equals(cty.EmptyTuple) && haveSameAttributes(kind.TupleElementTypes()) && readsResource(written) {
		return taken.value.WithMarks(marks), nil
	}
	return value, problems
}

func haveSameAttributes(kinds []cty.Type) bool {
	for _, kind := range kinds {
		if !kind.IsObjectType() || len(kind.AttributeTypes()) != len(kinds[0].AttributeTypes()) {
			return false
		}
		for name := range kind.AttributeTypes() {
			if !kinds[0].HasAttribute(name) {
				return false
			}
		}
	}
	return true
}

func readsResource(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(traversal hcl.Traversal) bool {
		ref, ok := addrs.ParseRef(traversal)
		return ok && (ref.Kind == addrs.Resource || ref.Kind == addrs.Data)
	})
}
