package source

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	// A value weighs one for each element in it, and one for every bytesPerWeight of text.
	maxWeight      = 1 << 20
	bytesPerWeight = 16
	weightLimit    = "a million elements or 16 MB"
	// loopWeight is charged for each turn of a for expression, even one that yields nothing.
	loopWeight = 2
)

// exprBudget bounds the work of one evaluation. HCL has no hook for that, so it evaluates a copy of the expression
// in which every part that can multiply is wrapped.
type exprBudget struct {
	spent int
	root  *budget
	// load, if set, is told of each function before it is called.
	load func(name string)
}

func (m *exprBudget) tooLarge() bool { return m.spent > maxWeight }

func (m *exprBudget) exhausted() bool { return m.tooLarge() || m.root.ended() }

func (m *exprBudget) exhaust() { m.spent = maxWeight + 1 }

func (m *exprBudget) evaluate(expr hclsyntax.Expression, context *hcl.EvalContext) (value cty.Value, problems hcl.Diagnostics) {
	defer func() {
		if !m.tooLarge() {
			m.root.spend(m.spent)
		}
		// cty panics on some mixes of marks, nulls and types. A value that we cannot work out is merely unknown.
		if recover() != nil || m.exhausted() || value == cty.NilVal {
			value, problems = cty.DynamicVal, nil
		}
	}()
	return m.copy(expr).Value(context)
}

// weigh stops counting once it is past the limit, since shared parts can make a small value endless to walk.
func weigh(value cty.Value, limit int) int {
	value, _ = value.Unmark()
	switch {
	case !value.IsKnown() || value.IsNull():
		return 1
	case value.Type() == cty.String:
		return 1 + len(value.AsString())/bytesPerWeight
	case isHuge(value):
		return maxWeight + 1
	case !value.CanIterateElements():
		return 1
	}
	weight := 1
	for elements := value.ElementIterator(); weight <= limit && elements.Next(); {
		_, element := elements.Element()
		weight += weigh(element, limit-weight)
	}
	return weight
}

// charged adds its value's weight to the budget each time that it is evaluated.
type charged struct {
	hclsyntax.Expression
	budget *exprBudget
	extra  int
}

func (c charged) Value(context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if c.extra > 0 {
		c.budget.root.spend(turnEffort)
	}
	if c.budget.exhausted() {
		return cty.DynamicVal, nil
	}
	before := c.budget.spent
	value, problems := c.Expression.Value(context)
	// What the parts have paid already counts towards the whole.
	c.budget.spent = max(c.budget.spent, before+weigh(value, maxWeight-before)) + c.extra
	if c.budget.exhausted() {
		return cty.DynamicVal, nil
	}
	return value, problems
}

func (m *exprBudget) charge(expr hclsyntax.Expression, extra int) hclsyntax.Expression {
	if expr == nil {
		return nil
	}
	return charged{Expression: m.copy(expr), budget: m, extra: extra}
}

// part copies a piece of a larger value. One that is written out in full is already bounded by the file's size.
func (m *exprBudget) part(expr hclsyntax.Expression) hclsyntax.Expression {
	switch expr.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.TemplateExpr:
		return m.copy(expr)
	default:
		return m.charge(expr, 0)
	}
}

func mapped(exprs []hclsyntax.Expression, change func(hclsyntax.Expression) hclsyntax.Expression) []hclsyntax.Expression {
	copies := make([]hclsyntax.Expression, len(exprs))
	for i, expr := range exprs {
		copies[i] = change(expr)
	}
	return copies
}

func (m *exprBudget) copy(expr hclsyntax.Expression) hclsyntax.Expression {
	switch original := expr.(type) {
	case *hclsyntax.ForExpr:
		e := *original
		e.CollExpr, e.KeyExpr = m.copy(e.CollExpr), m.charge(e.KeyExpr, 0)
		e.ValExpr, e.CondExpr = m.charge(e.ValExpr, loopWeight), m.charge(e.CondExpr, loopWeight)
		return &e
	case *hclsyntax.FunctionCallExpr:
		return m.call(original)
	case *hclsyntax.TemplateExpr:
		e := *original
		e.Parts = mapped(e.Parts, m.part)
		return &e
	case *hclsyntax.TupleConsExpr:
		e := *original
		e.Exprs = mapped(e.Exprs, m.part)
		return &e
	case *hclsyntax.ObjectConsExpr:
		e := *original
		e.Items = make([]hclsyntax.ObjectConsItem, len(original.Items))
		for i, item := range original.Items {
			e.Items[i] = hclsyntax.ObjectConsItem{KeyExpr: m.copy(item.KeyExpr), ValueExpr: m.part(item.ValueExpr)}
		}
		return &e
	default:
		return m.copyOperands(expr)
	}
}

// copyOperands copies the expressions that only pass values on.
func (m *exprBudget) copyOperands(expr hclsyntax.Expression) hclsyntax.Expression {
	switch original := expr.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		e := *original
		e.Wrapped = m.copy(e.Wrapped)
		return &e
	case *hclsyntax.ConditionalExpr:
		e := *original
		e.Condition, e.TrueResult, e.FalseResult = m.copy(e.Condition), m.copy(e.TrueResult), m.copy(e.FalseResult)
		return conditional{&e, original}
	case *hclsyntax.BinaryOpExpr:
		e := *original
		e.LHS, e.RHS = m.operand(e.LHS, e.Op), m.operand(e.RHS, e.Op)
		return operand{&e, m}
	case *hclsyntax.UnaryOpExpr:
		e := *original
		e.Val = m.operand(e.Val, e.Op)
		return &e
	case *hclsyntax.IndexExpr:
		e := *original
		e.Collection, e.Key = m.copy(e.Collection), m.copy(e.Key)
		return &e
	case *hclsyntax.RelativeTraversalExpr:
		e := *original
		e.Source = m.copy(e.Source)
		return &e
	case *hclsyntax.SplatExpr:
		e := *original
		e.Source, e.Each = m.copy(e.Source), m.copy(e.Each)
		return &e
	case *hclsyntax.ParenthesesExpr:
		e := *original
		e.Expression = m.copy(e.Expression)
		return &e
	case *hclsyntax.TemplateWrapExpr:
		e := *original
		e.Wrapped = m.copy(e.Wrapped)
		return &e
	case *hclsyntax.TemplateJoinExpr:
		e := *original
		e.Tuple = m.copy(e.Tuple)
		return &e
	default:
		return expr
	}
}
