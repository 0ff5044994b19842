package rekey

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/source"
)

// IsPositional reports whether the family's instances stand for a list's elements and are keyed by their places in it.
// A pool of like instances, or a count that is 0 or 1, is not.
func (f *RepeatGroup) IsPositional(scope *source.Scope) bool {
	leader := f.Blocks[0]
	if repetitionOf(leader).counted {
		return f.collection() != nil
	}
	found := false
	_ = hclsyntax.VisitAll(defined(leader.Module, leader.Repetition().Expr), func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.ForExpr:
			found = found || keysByPlace(scope, node) || node.KeyExpr == nil && numbersAList(node.CollExpr) && len(indexedIn(leader)) > 0
		case *hclsyntax.FunctionCallExpr:
			found = found || node.Name == "zipmap" && len(node.Args) == 2 && numbersAList(node.Args[0])
		}
		return nil
	})
	return found
}

func keysByPlace(scope *source.Scope, loop *hclsyntax.ForExpr) bool {
	if loop.KeyExpr == nil {
		return false
	}
	if numbersAList(loop.CollExpr) {
		return source.RefersTo(loop.KeyExpr, loop.ValVar) && !picks(loop.KeyExpr)
	}
	kind := scope.Eval(loop.CollExpr, source.Instance{}).Type()
	return loop.KeyVar != "" && source.RefersTo(loop.KeyExpr, loop.KeyVar) && !picks(loop.KeyExpr) && (kind.IsListType() || kind.IsTupleType())
}

// picks reports whether the expression looks something up, as names[i] does, and so need not hold the number itself.
func picks(expr hclsyntax.Expression) bool {
	found := false
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		call, _ := node.(*hclsyntax.FunctionCallExpr)
		_, index := node.(*hclsyntax.IndexExpr)
		found = found || index || call != nil && call.Name == "element"
		return nil
	})
	return found
}

func numbersAList(expr hclsyntax.Expression) bool {
	arguments := callOf(expr, "range", 1)
	return arguments != nil && callOf(arguments[0], "length", 1) != nil
}
