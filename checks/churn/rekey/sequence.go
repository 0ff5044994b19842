package rekey

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// maxLocals is how many locals in a row are looked through.
const maxLocals = 16

// repetition is what a block's count or for_each says.
type repetition struct {
	// over is the collection that has one element for each instance. It is nil when there is none.
	over hclsyntax.Expression
	// chainedTo is set instead when the block repeats over another's instances.
	chainedTo *source.Block
	// guards must all hold for there to be any instance.
	guards []guard
	// counted is set for count. For for_each, over is the map or, if unrolled is set, the list that it merely numbers.
	counted, unrolled bool
}

type guard struct {
	condition hclsyntax.Expression
	negated   bool
}

func repetitionOf(block *source.Block) repetition {
	attribute := block.Repetition()
	if attribute == nil {
		return repetition{}
	}
	module := block.Module
	if attribute.Name == "for_each" {
		if other, rest := target(module, attribute.Expr); other != nil && len(rest) == 0 && other.Arguments["for_each"] != nil {
			return repetition{chainedTo: other}
		}
		if loop, ok := bare(attribute.Expr).(*hclsyntax.ForExpr); ok && merelyNumbers(loop) {
			return repetition{over: loop.CollExpr, unrolled: true}
		}
		if arguments := callOf(attribute.Expr, "zipmap", 2); arguments != nil && isPositionsOf(module, arguments[0], arguments[1]) {
			return repetition{over: arguments[1], unrolled: true}
		}
		return repetition{over: attribute.Expr}
	}
	r := repetition{counted: true}
	for expr := defined(module, attribute.Expr); len(r.guards) < maxLocals; {
		choice, ok := expr.(*hclsyntax.ConditionalExpr)
		switch {
		case ok && isZero(choice.FalseResult):
			r.guards, expr = append(r.guards, guard{choice.Condition, false}), defined(module, choice.TrueResult)
		case ok && isZero(choice.TrueResult):
			r.guards, expr = append(r.guards, guard{choice.Condition, true}), defined(module, choice.FalseResult)
		default:
			if arguments := callOf(expr, "length", 1); arguments != nil {
				if r.chainedTo = instancesOf(module, defined(module, arguments[0])); r.chainedTo == nil {
					r.over = arguments[0]
				}
			}
			return r
		}
	}
	return r
}

// merelyNumbers reports whether the expression is { for i, v in list : i => v }.
func merelyNumbers(loop *hclsyntax.ForExpr) bool {
	if loop.KeyExpr == nil || loop.CondExpr != nil || loop.Group {
		return false
	}
	key := loop.KeyExpr
	if arguments := callOf(key, "tostring", 1); arguments != nil {
		key = arguments[0]
	}
	return isName(key, loop.KeyVar) && isName(loop.ValExpr, loop.ValVar)
}

// isPositionsOf reports whether the expression is range(length(list)).
func isPositionsOf(module *source.Module, expr, list hclsyntax.Expression) bool {
	limit := callOf(expr, "range", 1)
	if limit == nil {
		return false
	}
	measured := callOf(limit[0], "length", 1)
	return measured != nil && meaning(module, measured[0]) == meaning(module, list)
}

// instancesOf returns the counted block if the expression is all its instances, or a splat of them.
func instancesOf(module *source.Module, expr hclsyntax.Expression) *source.Block {
	if splat, ok := bare(expr).(*hclsyntax.SplatExpr); ok {
		expr = splat.Source
	}
	if block, rest := target(module, expr); block != nil && len(rest) == 0 && block.Arguments["count"] != nil {
		return block
	}
	return nil
}

// target returns the resource, data source or module call that the expression names, and the steps that follow.
func target(module *source.Module, expr hclsyntax.Expression) (*source.Block, hcl.Traversal) {
	ref, ok := refOf(expr)
	if !ok {
		return nil, nil
	}
	return module.Block(ref.BlockName()), ref.Rest
}

// refOf reads an expression that is one reference and nothing else.
func refOf(expr hclsyntax.Expression) (addrs.Ref, bool) {
	if reference, ok := bare(expr).(*hclsyntax.ScopeTraversalExpr); ok {
		return addrs.ParseRef(reference.Traversal)
	}
	return addrs.Ref{}, false
}

// bare takes off parentheses, and the quotes of "${x}".
func bare(expr hclsyntax.Expression) hclsyntax.Expression {
	for {
		switch wrapper := expr.(type) {
		case *hclsyntax.ParenthesesExpr:
			expr = wrapper.Expression
		case *hclsyntax.TemplateWrapExpr:
			expr = wrapper.Wrapped
		default:
			return expr
		}
	}
}

// defined looks through locals.
func defined(module *source.Module, expr hclsyntax.Expression) hclsyntax.Expression {
	for range maxLocals {
		ref, ok := refOf(expr)
		if !ok || ref.Kind != addrs.Local || len(ref.Rest) > 0 || module.Locals[ref.Name] == nil {
			break
		}
		expr = module.Locals[ref.Name].Expr
	}
	return bare(expr)
}

func callOf(expr hclsyntax.Expression, function string, arguments int) []hclsyntax.Expression {
	if call, ok := bare(expr).(*hclsyntax.FunctionCallExpr); ok && call.Name == function && len(call.Args) == arguments && !call.ExpandFinal {
		return call.Args
	}
	return nil
}

func isName(expr hclsyntax.Expression, names ...string) bool {
	reference, ok := bare(expr).(*hclsyntax.ScopeTraversalExpr)
	return ok && len(reference.Traversal) == len(names) && slices.Equal(source.Names(reference.Traversal), names)
}

func isZero(expr hclsyntax.Expression) bool { return source.Literal(expr).RawEquals(cty.Zero) }

// isOwnKey reports whether the expression is count.index or each.key.
func isOwnKey(expr hclsyntax.Expression) bool {
	if arguments := callOf(expr, "tonumber", 1); arguments != nil {
		expr = arguments[0]
	}
	return isName(expr, "count", "index") || isName(expr, "each", "key")
}

// indexed returns the collection in collection[count.index] or element(collection, count.index), or nil.
func indexed(node hclsyntax.Node) hclsyntax.Expression {
	switch node := node.(type) {
	case *hclsyntax.IndexExpr:
		if isOwnKey(node.Key) {
			return node.Collection
		}
	case *hclsyntax.FunctionCallExpr:
		if arguments := callOf(node, "element", 2); arguments != nil && isOwnKey(arguments[1]) {
			return arguments[0]
		}
	}
	return nil
}

// indexedIn returns the collections from which a block picks by its own position, in source order.
func indexedIn(block *source.Block) []hclsyntax.Expression {
	var collections []hclsyntax.Expression
	source.Expressions(block.Syntax.Body, func(attribute *hclsyntax.Attribute) {
		_ = hclsyntax.VisitAll(attribute.Expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if collection := indexed(node); collection != nil {
				collections = append(collections, collection)
			}
			return nil
		})
	})
	return collections
}

// textOf returns an expression's source.
func textOf(module *source.Module, expr hclsyntax.Expression) string {
	for _, file := range module.Files {
		if file.Path == expr.Range().Filename && expr.Range().End.Byte <= len(file.Bytes) {
			return file.Text(expr.Range())
		}
	}
	return ""
}

// meaning is the same for expressions that differ only in layout, or in a local that stands for the other.
func meaning(module *source.Module, expr hclsyntax.Expression) string {
	return strings.Join(strings.Fields(textOf(module, defined(module, expr))), "")
}
