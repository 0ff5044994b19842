package inputs

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/source"
)

// use is one reference to a variable or local.
type use struct {
	block *source.Block
	// nesting leads from the block to the attribute.
	nesting   []*hclsyntax.Block
	attribute *hclsyntax.Attribute
	// trail leads from the reference out to the attribute's whole expression, without parentheses.
	trail []hclsyntax.Expression
}

func usesOf(variable *source.Block) []use { return references(variable.Module, "var", variable.Name()) }

// references finds the expressions of a module that start with kind.name.
func references(module *source.Module, kind, name string) []use {
	var uses []use
	var search func(at use, body *hclsyntax.Body)
	search = func(at use, body *hclsyntax.Body) {
		source.Expressions(&hclsyntax.Body{Attributes: body.Attributes}, func(attribute *hclsyntax.Attribute) {
			finder := trailFinder{start: []string{kind, name}}
			_ = hclsyntax.Walk(attribute.Expr, &finder) // The finder reports nothing.
			for _, trail := range finder.trails {
				uses = append(uses, use{block: at.block, nesting: at.nesting, attribute: attribute, trail: trail})
			}
		})
		for _, nested := range body.Blocks {
			search(use{block: at.block, nesting: append(slices.Clip(at.nesting), nested)}, nested.Body)
		}
	}
	for _, block := range module.Blocks() {
		search(use{block: block}, block.Syntax.Body)
	}
	return uses
}

// localName returns the local that the use is in, if it is in one.
func (u use) localName() (string, bool) { return u.attribute.Name, u.block.Syntax.Type == "locals" }

// dynamic returns the dynamic block whose for_each the use is in, or nil.
func (u use) dynamic() *hclsyntax.Block {
	if len(u.nesting) == 0 || u.attribute.Name != "for_each" {
		return nil
	}
	if block := u.nesting[len(u.nesting)-1]; block.Type == "dynamic" && len(block.Labels) == 1 {
		return block
	}
	return nil
}

// parent returns the expression that the reference is an operand of, or nil.
func (u use) parent() hclsyntax.Expression {
	if len(u.trail) < 2 {
		return nil
	}
	return u.trail[1]
}

type trailFinder struct {
	start  []string
	open   []hclsyntax.Node
	trails [][]hclsyntax.Expression
}

func (f *trailFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	f.open = append(f.open, node)
	reference, ok := node.(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return nil
	}
	if names := source.Names(reference.Traversal); len(names) >= len(f.start) && slices.Equal(names[:len(f.start)], f.start) {
		var trail []hclsyntax.Expression
		for _, outer := range slices.Backward(f.open) {
			if expr, ok := outer.(hclsyntax.Expression); ok && expr == unwrap(expr) {
				trail = append(trail, expr)
			}
		}
		f.trails = append(f.trails, trail)
	}
	return nil
}

func (f *trailFinder) Exit(hclsyntax.Node) hcl.Diagnostics {
	f.open = f.open[:len(f.open)-1]
	return nil
}

// unwrap takes off parentheses, and the quotes around a lone interpolation.
func unwrap(expr hclsyntax.Expression) hclsyntax.Expression {
	switch wrapper := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return unwrap(wrapper.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return unwrap(wrapper.Wrapped)
	default:
		return expr
	}
}

func calls(expr hclsyntax.Expression, names ...string) bool {
	call, ok := expr.(*hclsyntax.FunctionCallExpr)
	return ok && slices.Contains(names, call.Name)
}
