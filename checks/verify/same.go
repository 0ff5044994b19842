package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// mostDepth bounds how far two expressions are taken apart.
const mostDepth = 64

// same compares an expression with what it has become. It evaluates both. Where unknown values leave that open,
// it gives them values, and where that fails too, it compares the two part by part.
func (p *place) same(was, is hclsyntax.Expression) source.Likeness {
	if p.sameText(was, is) && p.effectOf(p.block.was, was, p.bound) == untouched {
		return source.Equal
	}
	before, after := p.sides(planned)
	old, worked := before.eval(was)
	now, works := after.eval(is)
	if worked && !works {
		return source.Different
	}
	if likeness := source.Compare(old, now); likeness != source.Unsure {
		return likeness
	}
	if p.expect.predicted != nil && p.compareIn(predicted, was, is) == source.Equal {
		return source.Equal
	}
	switch p.compareIn(placeholders, was, is) {
	case source.Equal:
		return source.Equal
	case source.Different:
		if p.expect.predicted != nil {
			return source.LessKnown
		}
		return source.Different
	default:
	}
	// What tells an element from the others is known, since it has a key.
	isElement := isEachValue(is) && old.IsKnown() && now.IsKnown() && source.Compare(now, old) == source.Unsure
	p.depth++
	defer func() { p.depth-- }()
	if isElement || p.depth < mostDepth && p.sameParts(unwrapped(was), unwrapped(is)) {
		return source.Equal
	}
	return source.Unsure
}

func (p *place) compareIn(v valuation, was, is hclsyntax.Expression) source.Likeness {
	before, after := p.sides(v)
	old, _ := before.eval(was)
	now, _ := after.eval(is)
	return source.Compare(old, now)
}

func isEachValue(expr hclsyntax.Expression) bool {
	ref, ok := bareRef(expr)
	return ok && ref.Kind == addrs.Each && ref.Name == "value" && len(ref.Rest) == 0
}

func bareRef(expr hclsyntax.Expression) (addrs.Ref, bool) {
	if traversal, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok {
		return addrs.ParseRef(traversal.Traversal)
	}
	return addrs.Ref{}, false
}

func unwrapped(expr hclsyntax.Expression) hclsyntax.Expression {
	for {
		switch outer := expr.(type) {
		case *hclsyntax.ParenthesesExpr:
			expr = outer.Expression
		case *hclsyntax.TemplateWrapExpr:
			expr = outer.Wrapped
		default:
			return expr
		}
	}
}

func (p *place) sameParts(was, is hclsyntax.Expression) bool {
	if p.sameText(was, is) && p.sameDefinition(was) {
		return true
	}
	if old, ok := was.(*hclsyntax.ForExpr); ok {
		now, ok := is.(*hclsyntax.ForExpr)
		return ok && p.sameLoop(old, now)
	}
	oldShape, were := partsOf(was)
	shape, are := partsOf(is)
	return shape != "" && shape == oldShape && slices.EqualFunc(were, are, p.isSame)
}

func (p *place) isSame(was, is hclsyntax.Expression) bool {
	if was == nil || is == nil {
		return was == is
	}
	return p.same(was, is) == source.Equal
}

func (p *place) sameLoop(was, is *hclsyntax.ForExpr) bool {
	if was.KeyVar != is.KeyVar || was.ValVar != is.ValVar || was.Group != is.Group || !p.isSame(was.CollExpr, is.CollExpr) {
		return false
	}
	inside := p.binding(was.KeyVar, untouched, bindUnknown).binding(was.ValVar, untouched, bindUnknown)
	return inside.isSame(was.KeyExpr, is.KeyExpr) && inside.isSame(was.ValExpr, is.ValExpr) && inside.isSame(was.CondExpr, is.CondExpr)
}

// sameDefinition follows a reference that is written the same on both sides to where its value is.
func (p *place) sameDefinition(expr hclsyntax.Expression) bool {
	ref, ok := bareRef(expr)
	if _, bound := p.bound[ref.Name]; !ok || bound {
		return false
	}
	both := func(at *place, was, is *hclsyntax.Attribute) bool {
		return was != nil && is != nil && at.isSame(was.Expr, is.Expr)
	}
	was, is := p.was.Scope.Module, p.is.Scope.Module
	switch _, output := ref.Selection(); {
	case ref.Kind == addrs.Local:
		return both(p.module, was.Locals[ref.Name], is.Locals[ref.Name])
	case ref.Kind == addrs.Each || ref.Kind == addrs.Count:
		return p.block.was != nil && !p.expect.readdressed[p.block.was.Range] && both(p.module, p.block.was.Repetition(), p.block.is.Repetition())
	case ref.Kind == addrs.Variable && p.module.call != nil && was.Variables[ref.Name] != nil && is.Variables[ref.Name] != nil:
		call := p.module.call
		return sameBlockText(was.Variables[ref.Name], is.Variables[ref.Name]) && both(call, call.block.was.Arguments[ref.Name], call.block.is.Arguments[ref.Name])
	case ref.Kind == addrs.Module && p.child(ref.Name) != nil && was.Calls[ref.Name].Repetition() == nil:
		child := p.child(ref.Name)
		old, now := child.was.Scope.Module.Outputs[output], child.is.Scope.Module.Outputs[output]
		inside := p.module.instance(blockPair{was.Calls[ref.Name], child.is.CallBlock()}, addrs.Key{}).enter(child)
		return old != nil && now != nil && both(inside, old.Arguments["value"], now.Arguments["value"])
	default:
		return false
	}
}

// partsOf splits an expression. Two with the same shape do the same with their parts. The shape is empty if there are none.
func partsOf(expr hclsyntax.Expression) (shape string, parts []hclsyntax.Expression) {
	switch e := expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		return fmt.Sprint("call ", e.Name, e.ExpandFinal), e.Args
	case *hclsyntax.TemplateExpr:
		return "template", e.Parts
	case *hclsyntax.TemplateJoinExpr:
		return "join", []hclsyntax.Expression{e.Tuple}
	case *hclsyntax.TupleConsExpr:
		return "tuple", e.Exprs
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			parts = append(parts, item.KeyExpr, item.ValueExpr)
		}
		return "object", parts
	case *hclsyntax.ObjectConsKeyExpr:
		return "key", []hclsyntax.Expression{e.Wrapped}
	case *hclsyntax.ConditionalExpr:
		return "conditional", []hclsyntax.Expression{e.Condition, e.TrueResult, e.FalseResult}
	case *hclsyntax.BinaryOpExpr:
		return fmt.Sprintf("binary %p", e.Op), []hclsyntax.Expression{e.LHS, e.RHS}
	case *hclsyntax.UnaryOpExpr:
		return fmt.Sprintf("unary %p", e.Op), []hclsyntax.Expression{e.Val}
	case *hclsyntax.IndexExpr:
		return "index", []hclsyntax.Expression{e.Collection, e.Key}
	case *hclsyntax.SplatExpr:
		if each, ok := e.Each.(*hclsyntax.RelativeTraversalExpr); ok && each.Source == hclsyntax.Expression(e.Item) {
			return "splat" + stepsOf(each.Traversal), []hclsyntax.Expression{e.Source}
		}
	case *hclsyntax.ScopeTraversalExpr:
		if ref, ok := addrs.ParseRef(e.Traversal); ok && len(ref.Rest) > 0 {
			rest := e.Traversal[:len(e.Traversal)-1]
			return stepsOf(ref.Rest[len(ref.Rest)-1:]), []hclsyntax.Expression{&hclsyntax.ScopeTraversalExpr{Traversal: rest, SrcRange: rest.SourceRange()}}
		}
	case *hclsyntax.RelativeTraversalExpr:
		rest, last := e.Source, len(e.Traversal)-1
		if last > 0 {
			where := hcl.RangeBetween(e.Source.Range(), e.Traversal[last-1].SourceRange())
			rest = &hclsyntax.RelativeTraversalExpr{Source: e.Source, Traversal: e.Traversal[:last], SrcRange: where}
		}
		return stepsOf(e.Traversal[last:]), []hclsyntax.Expression{rest}
	}
	return "", nil
}

func stepsOf(traversal hcl.Traversal) string {
	var text strings.Builder
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			text.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			text.WriteString(addrs.KeyOf(step.Key).String())
		}
	}
	return text.String()
}
