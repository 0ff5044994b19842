package source

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// takesList names the functions that treat a tuple as they would a list of the same elements.
var takesList = map[string]bool{
	"toset": true, "tolist": true, "distinct": true, "sort": true, "compact": true, "join": true, "chunklist": true,
	"setunion": true, "setintersection": true, "setsubtract": true,
}

// takesNumbers names the functions that may turn a string into a number and then work on all of its digits.
var takesNumbers = map[string]bool{
	"ceil": true, "floor": true, "sum": true, "range": true, "format": true, "formatlist": true, "cidrsubnet": true, "cidrhost": true,
	"cidrsubnets": true, "log": true,
}

func (m *exprBudget) call(original *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	e, prepare := *original, m.copy
	e.Name = strings.TrimPrefix(e.Name, "core::")
	if m.load != nil {
		m.load(e.Name)
	}
	if joinsArguments[e.Name] {
		prepare = m.part
	}
	e.Args = mapped(e.Args, func(arg hclsyntax.Expression) hclsyntax.Expression { return argument{prepare(arg), m, e.Name} })
	return guardedCall{FunctionCallExpr: &e, budget: m}
}

// argument pays for being read, which cty does from end to end on every call.
type argument struct {
	hclsyntax.Expression
	budget   *exprBudget
	function string
}

func (a argument) Value(context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, problems := a.Expression.Value(context)
	switch {
	case isHuge(value):
		a.budget.exhaust()
	case takesNumbers[a.function] && spellsHuge(textOf(value)): // It is more likely a commit's short hash, so it is no refusal.
	case !a.budget.root.spend(a.cost(value)):
	case takesList[a.function]:
		return asList(value), problems
	default:
		return value, problems
	}
	return cty.DynamicVal, nil
}

func (a argument) cost(value cty.Value) int {
	const toHashOrSort = 3
	size := int(lengthOf(value) + textWeight(textOf(value)))
	if takesList[a.function] {
		return toHashOrSort * size
	}
	return size
}

// asList spares cty from comparing the type of each of a tuple's elements with that of every other.
func asList(value cty.Value) cty.Value {
	tuple, marks := value.Unmark()
	if !tuple.Type().IsTupleType() || !tuple.IsKnown() || tuple.IsNull() || tuple.LengthInt() == 0 {
		return value
	}
	kinds := tuple.Type().TupleElementTypes()
	if kinds[0].HasDynamicTypes() || slices.ContainsFunc(kinds, func(kind cty.Type) bool { return !kind.Equals(kinds[0]) }) {
		return value
	}
	return cty.ListVal(tuple.AsValueSlice()).WithMarks(marks)
}

// guardedCall refuses a call whose result would be too large, and makes that of a function we lack unknown.
type guardedCall struct {
	*hclsyntax.FunctionCallExpr
	budget *exprBudget
}

func (g guardedCall) Value(context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if !g.budget.root.spend(callEffort) || g.budget.exhausted() {
		return cty.DynamicVal, nil
	}
	if !hasFunction(context, g.Name) {
		result := cty.DynamicVal
		for _, argument := range g.Args {
			value, _ := argument.Value(context)
			_, marks := value.UnmarkDeep()
			result = result.WithMarks(marks)
		}
		return result, nil
	}
	value, problems := g.FunctionCallExpr.Value(context)
	weight := weigh(value, maxWeight)
	if slices.ContainsFunc(problems, isTooLarge) || weight > maxWeight {
		g.budget.exhaust()
		return cty.DynamicVal, nil
	}
	g.budget.root.spend(weight / 2)
	return value, problems
}

func hasFunction(context *hcl.EvalContext, name string) bool {
	for ; context != nil; context = context.Parent() {
		if _, ok := context.Functions[name]; ok {
			return true
		}
	}
	return false
}
