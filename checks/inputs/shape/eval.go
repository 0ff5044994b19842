package shape

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"steadyplan/checks/source"
)

// env is the surroundings of an expression.
type env struct {
	*frame
	bindings *binding
	// within is the site that the expression's value goes into.
	within *Site
}

type binding struct {
	name  string
	value *locatedValue
	outer *binding
}

// splatItem is the name under which a splat binds the current element. No identifier can be spelt so.
const splatItem = "*"

func (e env) with(name string, value *locatedValue) env {
	e.bindings = &binding{name: name, value: value, outer: e.bindings}
	return e
}

func (e env) bound(name string) *locatedValue {
	for b := e.bindings; b != nil; b = b.outer {
		if b.name == name {
			return b.value
		}
	}
	return nil
}

// attribute evaluates an argument or local, whose path starts with the label or else its name.
func (e env) attribute(label string, attribute *hclsyntax.Attribute) (value *locatedValue) {
	if attribute == nil {
		return unknown()
	}
	defer func() {
		// cty panics on some mixes of nulls and types, as it does on the remains of a file that did not parse.
		if recover() != nil {
			value = e.fail()
		}
	}()
	return e.into(attributeSite(label, attribute))
}

func (e env) into(site *Site) *locatedValue {
	e.within = site
	return e.eval(site.Expr).heldAt(site)
}

func (e env) eval(expr hclsyntax.Expression) *locatedValue {
	if e.steps++; e.spent() || e.depth > maxDepth {
		return unknown()
	}
	e.depth++
	defer func() { e.depth-- }()

	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.written(fromValue(expr.Val), expr)
	case *hclsyntax.TemplateExpr:
		return e.written(e.template(expr.Parts), expr)
	case *hclsyntax.TemplateJoinExpr:
		return e.join(e.eval(expr.Tuple).items)
	case *hclsyntax.TemplateWrapExpr:
		return e.eval(expr.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return e.eval(expr.Expression)
	case *hclsyntax.TupleConsExpr:
		return e.tupleCons(expr)
	case *hclsyntax.ObjectConsExpr:
		return e.objectCons(expr)
	case *hclsyntax.ScopeTraversalExpr:
		return e.reference(expr)
	case *hclsyntax.RelativeTraversalExpr:
		return e.traverse(e.eval(expr.Source), expr.Traversal)
	case *hclsyntax.IndexExpr:
		return e.indexExpr(expr)
	case *hclsyntax.SplatExpr:
		return e.splat(expr)
	case *hclsyntax.AnonSymbolExpr:
		return e.bound(splatItem)
	case *hclsyntax.ForExpr:
		return e.forExpr(expr)
	case *hclsyntax.ConditionalExpr:
		return e.conditional(expr)
	case *hclsyntax.BinaryOpExpr:
		return e.binary(expr)
	case *hclsyntax.UnaryOpExpr:
		return e.operate(expr.Op, []hclsyntax.Expression{expr.Val}, e.eval(expr.Val))
	case *hclsyntax.FunctionCallExpr:
		return e.call(expr)
	default:
		return unknown()
	}
}

func (e env) written(fresh *locatedValue, expr hclsyntax.Expression) *locatedValue {
	fresh.site = e.within.of(expr)
	return fresh
}

// demand holds a value against a type, and reports whether it fits.
func (e env) demand(value *locatedValue, wanted cty.Type, where hcl.Range, summaries ...string) bool {
	fits := true
	typeCheck{misfit: func(part *locatedValue, need Constraint) {
		fits = false
		e.reject(part, need, where, summaries...)
	}}.value(value, wanted)
	if fits {
		e.met(value, where)
	}
	return fits
}

// scalar converts a value that may not be null to a primitive type. It is unknown if that fails.
func (e env) scalar(value *locatedValue, wanted cty.Type, where hcl.Range, summaries ...string) cty.Value {
	if value.kind() == Null {
		return e.reject(value, Constraint{Kind: kindOfType(wanted)}, where, summaries...).value
	}
	if e.demand(value, wanted, where, summaries...) {
		if converted, err := convert.Convert(value.value, wanted); err == nil {
			return converted
		}
	}
	return cty.DynamicVal
}

func (e env) template(parts []hclsyntax.Expression) *locatedValue {
	texts := make([]*locatedValue, len(parts))
	for i, part := range parts {
		if literal, ok := part.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
			texts[i] = fromValue(literal.Val)
		} else {
			texts[i] = fromValue(e.scalar(e.eval(part), cty.String, part.Range(), "Invalid template interpolation value"))
		}
	}
	return e.join(texts)
}

func (e env) join(texts []*locatedValue) *locatedValue {
	var joined strings.Builder
	for _, text := range texts {
		if e.steps += text.weight; text.kind() != String || e.spent() {
			return fromValue(cty.UnknownVal(cty.String))
		}
		joined.WriteString(text.value.AsString())
	}
	return fromValue(cty.StringVal(joined.String()))
}

func (e env) tupleCons(expr *hclsyntax.TupleConsExpr) *locatedValue {
	site, items := e.within.of(expr), make([]*locatedValue, len(expr.Exprs))
	for i, item := range expr.Exprs {
		items[i] = e.into(site.element(i, item.Range(), item))
	}
	result := tuple(items)
	result.site = site
	return result
}

func (e env) objectCons(expr *hclsyntax.ObjectConsExpr) *locatedValue {
	site, fields, known := e.within.of(expr), map[string]*locatedValue{}, true
	for _, item := range expr.Items {
		if name, literal := LiteralKey(item.KeyExpr); literal {
			fields[name] = e.into(site.entry(name, item.KeyExpr.Range(), item.ValueExpr.Range(), item.ValueExpr))
			continue
		}
		keyExpr := item.KeyExpr
		if wrapper, ok := keyExpr.(*hclsyntax.ObjectConsKeyExpr); ok {
			keyExpr = wrapper.Wrapped
		}
		key := e.scalar(e.eval(keyExpr), cty.String, keyExpr.Range(), "Incorrect key type", "Null value as key")
		if value := e.into(site.computed(item.ValueExpr)); key.IsKnown() {
			fields[key.AsString()] = value
		} else {
			known = false
		}
	}
	if !known {
		return unknown()
	}
	result := object(fields)
	result.site = site
	return result
}

// LiteralKey returns an object's key if it is written out.
func LiteralKey(expr hclsyntax.Expression) (string, bool) {
	key, err := convert.Convert(source.Literal(expr), cty.String)
	if err != nil || !key.IsKnown() || key.IsNull() {
		return "", false
	}
	return key.AsString(), true
}

func (e env) conditional(expr *hclsyntax.ConditionalExpr) *locatedValue {
	condition := e.scalar(e.eval(expr.Condition), cty.Bool, expr.Condition.Range(), "Null condition", "Incorrect condition type")
	if !condition.IsKnown() {
		return unknown()
	}
	taken, spared := expr.TrueResult, expr.FalseResult
	if condition.False() {
		taken, spared = spared, taken
	}
	result := e.eval(taken)
	if other, _ := e.attempt(func() *locatedValue { return e.eval(spared) }); result.kind().clashes(other.kind()) {
		if !result.isInput() {
			result, other = other, result
		}
		return e.reject(result, Constraint{Kind: other.kind()}, expr.Range(), "Inconsistent conditional result types")
	}
	return result
}

func (e env) binary(expr *hclsyntax.BinaryOpExpr) *locatedValue {
	left := e.eval(expr.LHS)
	if isOr := expr.Op == hclsyntax.OpLogicalOr; isOr || expr.Op == hclsyntax.OpLogicalAnd {
		// The left side may be the guard of the right.
		if !left.value.IsKnown() || left.value.RawEquals(cty.BoolVal(isOr)) {
			return fromValue(left.value)
		}
	}
	return e.operate(expr.Op, []hclsyntax.Expression{expr.LHS, expr.RHS}, left, e.eval(expr.RHS))
}

func (e env) operate(operation *hclsyntax.Operation, exprs []hclsyntax.Expression, operands ...*locatedValue) *locatedValue {
	values := make([]cty.Value, len(operands))
	for i, operand := range operands {
		e.steps += operand.weight / bytesPerWeight
		if values[i] = operand.value; operation.Impl.Params()[i].Type.IsPrimitiveType() {
			values[i] = e.scalar(operand, operation.Impl.Params()[i].Type, exprs[i].Range(), "Invalid operand", "Operation failed")
		}
	}
	result, err := operation.Impl.Call(values)
	if err != nil {
		return e.fail()
	}
	return fromValue(result)
}
