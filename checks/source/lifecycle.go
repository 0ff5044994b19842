package source

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Lifecycle returns an argument of the block's lifecycle, after any override file has had its say, or nil.
func (b *Block) Lifecycle(name string) *hclsyntax.Attribute {
	if b == nil {
		return nil
	}
	var found *hclsyntax.Attribute
	for _, syntax := range append([]*hclsyntax.Block{b.Syntax}, b.overrides...) {
		for _, lifecycle := range nested(syntax, "lifecycle") {
			found = cmp.Or(lifecycle.Body.Attributes[name], found)
		}
	}
	return found
}

// Triggers returns the entries of replace_triggered_by.
func (b *Block) Triggers() []hclsyntax.Expression {
	return Entries(b.Lifecycle("replace_triggered_by"))
}

// Entries returns the elements of an argument that is written as a list, as depends_on must be. It may be nil.
func Entries(argument *hclsyntax.Attribute) []hclsyntax.Expression {
	if argument != nil {
		if list, ok := argument.Expr.(*hclsyntax.TupleConsExpr); ok {
			return list.Exprs
		}
	}
	return nil
}

// Ignores reports whether ignore_changes covers an argument, or a part of it.
func (b *Block) Ignores(argument string) bool {
	ignored := b.Lifecycle("ignore_changes")
	return ignored != nil && slices.ContainsFunc(ignored.Expr.Variables(), func(entry hcl.Traversal) bool {
		return entry.RootName() == argument || entry.RootName() == "all"
	})
}

// enabled returns OpenTofu's switch for a block, or nil.
func (b *Block) enabled() hclsyntax.Expression {
	if argument := b.Lifecycle("enabled"); argument != nil {
		return argument.Expr
	}
	return nil
}

// MaySet reports whether a flag of the lifecycle is anything but false.
func (b *Block) MaySet(flag string) bool {
	argument := b.Lifecycle(flag)
	return argument != nil && (IsTrue(argument.Expr) || !Literal(argument.Expr).IsKnown())
}
