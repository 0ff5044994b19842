package source

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
)

// constants evaluates what is settled before there is a plan: locals, and functions of them.
type constants struct {
	locals    hclsyntax.Attributes
	functions *hcl.EvalContext
	// lookUp gives the value of a name other than local. If it is nil, those are unknown.
	lookUp func(name string) cty.Value

	values map[string]cty.Value
	budget *budget
	depth  int
}

func (c *constants) eval(expr hclsyntax.Expression) cty.Value {
	if c.budget == nil {
		c.budget = &budget{left: baseEffort, stop: new(error)}
	}
	if c.depth >= maxChain || !c.budget.spend(evaluationEffort) {
		return cty.DynamicVal
	}
	c.depth++
	defer func() { c.depth-- }()
	var names nameTree
	for _, traversal := range expr.Variables() {
		switch ref, ok := addrs.ParseRef(traversal); {
		case ok && ref.Kind == addrs.Local:
			names.put(ref.Names(), c.local(ref.Name))
		case c.lookUp != nil:
			names.put([]string{traversal.RootName()}, c.lookUp(traversal.RootName()))
		default:
			names.put([]string{traversal.RootName()}, cty.DynamicVal)
		}
	}
	context := c.functions.NewChild()
	context.Variables = names.values()
	value, problems := (&exprBudget{root: c.budget}).evaluate(expr, context)
	if problems.HasErrors() {
		return cty.DynamicVal
	}
	value, _ = value.UnmarkDeep()
	return value
}

func (c *constants) local(name string) cty.Value {
	if c.locals[name] == nil {
		return cty.DynamicVal
	}
	return c.once(name, func() cty.Value { return c.eval(c.locals[name].Expr) })
}

// once computes a named value once. A value that depends on itself finds itself unknown.
func (c *constants) once(name string, compute func() cty.Value) cty.Value {
	if c.values == nil {
		c.values = map[string]cty.Value{}
	}
	if _, seen := c.values[name]; !seen {
		c.values[name] = cty.DynamicVal
		value := compute()
		c.values[name] = value
	}
	return c.values[name]
}
