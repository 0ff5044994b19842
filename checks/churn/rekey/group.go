package rekey

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/source"
)

// RepeatGroup is the blocks of one module that repeat over the same list, and so shift together and are rewritten together.
type RepeatGroup struct {
	// Blocks has the leader first: one that names the list itself. It is empty for a block in a downloaded module.
	Blocks []*source.Block
}

// Has reports whether the block is one of the family.
func (f *RepeatGroup) Has(block *source.Block) bool {
	return block != nil && slices.ContainsFunc(f.Blocks, func(member *source.Block) bool { return sameBlock(member, block) })
}

func sameBlock(a, b *source.Block) bool {
	return a.File.Path == b.File.Path && a.Range.Start.Byte == b.Range.Start.Byte
}

// GroupOf returns the block with those that count along.
// One that has the same count and nothing else in common is left out, unless it is among those known to have shifted.
func GroupOf(block *source.Block, shifted map[*source.Block]bool) *RepeatGroup {
	module, id := block.Module, repetitionKey(block)
	candidates := slices.DeleteFunc(module.Blocks("resource", "data", "module"), func(other *source.Block) bool {
		return other.Repetition() == nil || other != block && repetitionKey(other) != id
	})
	joined := map[*source.Block]bool{block: true}
	for _, candidate := range candidates {
		r := repetitionOf(candidate)
		if !r.counted || shifted[candidate] {
			joined[candidate] = true
		}
		if r.chainedTo != nil && (joined[candidate] || len(indexedIn(candidate)) > 0) {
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
	slices.SortStableFunc(members, func(a, b *source.Block) int { return standing(a) - standing(b) })
	return &RepeatGroup{Blocks: members}
}

// standing is lowest for the member that a reader would call the counted block: it picks from the list, and from no other block.
func standing(member *source.Block) int {
	picked := indexedIn(member)
	fromBlock := func(collection hclsyntax.Expression) bool { return instancesOf(member.Module, collection) != nil }
	switch {
	case repetitionOf(member).chainedTo != nil:
		return 4
	case member.Syntax.Type == "data":
		return 3
	case !slices.ContainsFunc(picked, func(collection hclsyntax.Expression) bool { return !fromBlock(collection) }):
		return 2
	case slices.ContainsFunc(picked, fromBlock):
		return 1
	default:
		return 0
	}
}

// ancestry returns the block, the one that it counts along, and so on.
func ancestry(block *source.Block) []*source.Block {
	var chain []*source.Block
	for ; block != nil && !slices.Contains(chain, block); block = repetitionOf(block).chainedTo {
		chain = append(chain, block)
	}
	return chain
}

// repetitionKey is the same for blocks that repeat over the same thing.
func repetitionKey(block *source.Block) string {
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
func (f *RepeatGroup) List() hclsyntax.Expression {
	if list := f.collection(); list != nil {
		return list
	}
	if picked := indexedIn(f.Blocks[0]); len(picked) > 0 {
		return picked[0]
	}
	return f.Blocks[0].Repetition().Expr
}

// collection returns the collection that has each instance's own element, or nil.
// Under count that is the one whose length is taken, or one made from it, such as its keys or a sorted copy.
func (f *RepeatGroup) collection() hclsyntax.Expression {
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

// Names returns the blocks' names, as references spell them.
func (f *RepeatGroup) Names() []string {
	names := make([]string, len(f.Blocks))
	for i, block := range f.Blocks {
		names[i] = block.RefName()
	}
	return names
}
