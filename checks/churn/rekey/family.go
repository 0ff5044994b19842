package rekey

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/churn/moved"
	"steadyplan/checks/source"
)

// Family is the blocks of one module that repeat over the same list, and so shift together and are rewritten together.
type Family struct {
	// Blocks has the leader first: one that names the list itself. It is empty for a block in a downloaded module.
	Blocks []*source.Block
}

// Has reports whether the block is one of the family.
func (f *Family) Has(block *source.Block) bool {
	return block != nil && slices.ContainsFunc(f.Blocks, func(member *source.Block) bool { return sameBlock(member, block) })
}

func sameBlock(a, b *source.Block) bool {
	return a.File.Path == b.File.Path && a.Range.Start.Byte == b.Range.Start.Byte
}

// FamilyOf returns the block with those that count along. One that has the same count and nothing else in common is left out.
func FamilyOf(block *source.Block) *Family {
	module, id := block.Module, lineage(block)
	candidates := slices.DeleteFunc(module.Blocks("resource", "data", "module"), func(other *source.Block) bool {
		return other.Repetition() == nil || other != block && lineage(other) != id
	})
	joined := map[*source.Block]bool{block: true}
	for _, candidate := range candidates {
		r := repetitionOf(candidate)
		if !r.counted {
			joined[candidate] = true
		}
		if r.along != nil && (joined[candidate] || len(indexedIn(candidate)) > 0) {
			for _, ancestor := range ancestry(candidate) {
				joined[ancestor] = true
			}
		}
		for _, collection := range indexedIn(candidate) {
			joined[candidate] = true
			joined[instancesOf(module, collection)] = true
		}
	}
	members := slices.DeleteFunc(candidates, func(candidate *source.Block) bool { return !joined[candidate] })
	rank := func(member *source.Block) int {
		switch {
		case repetitionOf(member).along != nil:
			return 3
		case member.Syntax.Type == "data":
			return 2
		case slices.ContainsFunc(indexedIn(member), func(c hclsyntax.Expression) bool { return slices.Contains(members, instancesOf(module, c)) }):
			return 1
		default:
			return 0
		}
	}
	slices.SortStableFunc(members, func(a, b *source.Block) int { return rank(a) - rank(b) })
	return &Family{Blocks: members}
}

// ancestry returns the block, the one that it counts along, and so on.
func ancestry(block *source.Block) []*source.Block {
	var chain []*source.Block
	for ; block != nil && !slices.Contains(chain, block); block = repetitionOf(block).along {
		chain = append(chain, block)
	}
	return chain
}

// lineage is the same for blocks that repeat over the same thing.
func lineage(block *source.Block) string {
	chain := ancestry(block)
	first := chain[len(chain)-1]
	attribute := first.Repetition()
	if attribute == nil {
		return ""
	}
	r := repetitionOf(first)
	switch {
	case r.over == nil:
		return "times " + meaning(block.Module, attribute.Expr)
	case r.unrolled:
		return "numbered " + meaning(block.Module, r.over)
	default:
		return attribute.Name + " " + meaning(block.Module, r.over)
	}
}

// List returns the expression that decides the order of the instances.
func (f *Family) List() hclsyntax.Expression {
	if list := f.driver(); list != nil {
		return list
	}
	if picked := indexedIn(f.Blocks[0]); len(picked) > 0 {
		return picked[0]
	}
	return f.Blocks[0].Repetition().Expr
}

// driver returns the collection that has each instance's own element, or nil.
// Under count that is the one whose length is taken, or one made from it, such as its keys or a sorted copy.
func (f *Family) driver() hclsyntax.Expression {
	module, r := f.Blocks[0].Module, repetitionOf(f.Blocks[0])
	if !r.counted || r.over == nil {
		return r.over
	}
	var derived hclsyntax.Expression
	for _, member := range f.Blocks {
		for _, collection := range indexedIn(member) {
			switch text := meaning(module, collection); {
			case text == meaning(module, r.over):
				return r.over
			case !reorders(module, collection, r.over):
			case derived == nil || strings.Contains(text, "keys(") && !strings.Contains(meaning(module, derived), "keys("):
				derived = collection
			}
		}
	}
	return derived
}

// reorders reports whether the expression has one element for each of the collection's.
func reorders(module *source.Module, expr, collection hclsyntax.Expression) bool {
	for range maxLocals {
		if meaning(module, expr) == meaning(module, collection) {
			return true
		}
		switch outer := defined(module, expr).(type) {
		case *hclsyntax.FunctionCallExpr:
			if len(outer.Args) != 1 || !slices.Contains([]string{"keys", "values", "sort", "tolist", "reverse"}, outer.Name) {
				return false
			}
			expr = outer.Args[0]
		case *hclsyntax.ForExpr:
			if outer.CondExpr != nil || outer.KeyExpr != nil {
				return false
			}
			expr = outer.CollExpr
		case *hclsyntax.SplatExpr:
			expr = outer.Source
		default:
			return false
		}
	}
	return false
}

// IsPositional reports whether the family's instances stand for a list's elements and are keyed by their places in it.
// A pool of like instances, or a count that is 0 or 1, is not.
func (f *Family) IsPositional(scope *source.Scope) bool {
	leader := f.Blocks[0]
	if repetitionOf(leader).counted {
		return f.driver() != nil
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

// Names returns the blocks' names, as references spell them.
func (f *Family) Names() []string {
	names := make([]string, len(f.Blocks))
	for i, block := range f.Blocks {
		names[i] = moved.NameOf(block)
	}
	return names
}
