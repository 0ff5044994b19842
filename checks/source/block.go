package source

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Block is a top-level block of a module.
type Block struct {
	Module *Module
	File   *File
	Syntax *hclsyntax.Block
	Range  hcl.Range
	// Arguments are the block's attributes, after any override file has had its say.
	Arguments  hclsyntax.Attributes
	Overridden bool

	overrides []*hclsyntax.Block
}

// Name is what the module knows the block by: aws_vpc.main, data.aws_region.this, or the one label of other blocks.
func (b *Block) Name() string {
	name := strings.Join(b.Syntax.Labels, ".")
	switch b.Syntax.Type {
	case "data", "ephemeral", "action":
		return b.Syntax.Type + "." + name
	default:
		return name
	}
}

// Argument returns an attribute's expression, or nil.
func (b *Block) Argument(name string) hclsyntax.Expression {
	if attribute := b.Arguments[name]; attribute != nil {
		return attribute.Expr
	}
	return nil
}

// Repetition returns the count or for_each argument, or nil.
func (b *Block) Repetition() *hclsyntax.Attribute {
	if count := b.Arguments["count"]; count != nil {
		return count
	}
	return b.Arguments["for_each"]
}

// Editable reports whether a fix may change the block: it is sound native syntax that users own, all in one place.
func (b *Block) Editable() bool {
	return !b.File.JSON && !b.File.Broken && !b.Overridden && !b.File.ReadOnly
}

// IsDownloaded reports whether the path lies in Terraform's cache of modules.
func IsDownloaded(name string) bool { return strings.Contains("/"+name+"/", "/.terraform/") }

// Literal returns the value of an expression that needs nothing else to be evaluated, and otherwise an unknown value.
func Literal(expr hclsyntax.Expression) cty.Value {
	if expr == nil {
		return cty.DynamicVal
	}
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		if part, _ := template.Parts[0].(*hclsyntax.LiteralValueExpr); part.Val.Type() == cty.String {
			return part.Val
		}
	}
	value, problems := new(exprBudget).evaluate(expr, nil)
	if problems.HasErrors() || !value.IsWhollyKnown() {
		return cty.DynamicVal
	}
	return value
}

// IsTrue reports whether the expression is the literal true.
func IsTrue(expr hclsyntax.Expression) bool { return Literal(expr).RawEquals(cty.True) }

// Expressions calls visit for every attribute in a body, those of nested blocks too, in source order.
func Expressions(body *hclsyntax.Body, visit func(*hclsyntax.Attribute)) {
	var found []*hclsyntax.Attribute
	var collect func(*hclsyntax.Body)
	collect = func(body *hclsyntax.Body) {
		if body == nil {
			return
		}
		for _, attribute := range body.Attributes {
			found = append(found, attribute)
		}
		for _, nested := range body.Blocks {
			collect(nested.Body)
		}
	}
	collect(body)
	slices.SortFunc(found, func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte })
	for _, attribute := range found {
		visit(attribute)
	}
}

// Nested returns the blocks of one type that lie directly inside this one.
func (b *Block) Nested(kind string) []*hclsyntax.Block { return nested(b.Syntax, kind) }

func nested(block *hclsyntax.Block, kind string) []*hclsyntax.Block {
	var found []*hclsyntax.Block
	for _, inner := range block.Body.Blocks {
		if inner.Type == kind && inner.Body != nil {
			found = append(found, inner)
		}
	}
	return found
}

// Attributes returns every attribute of the block, those of nested blocks and of override files too. The block may be nil.
func (b *Block) Attributes() []*hclsyntax.Attribute {
	if b == nil {
		return nil
	}
	var all []*hclsyntax.Attribute
	for _, syntax := range append([]*hclsyntax.Block{b.Syntax}, b.overrides...) {
		Expressions(syntax.Body, func(attribute *hclsyntax.Attribute) { all = append(all, attribute) })
	}
	return all
}

// keywordArguments lists, by the type of the block that holds them, the arguments whose names are keywords or providers.
var keywordArguments = map[string][]string{
	"resource": {"provider"}, "data": {"provider"}, "ephemeral": {"provider"}, "action": {"provider"}, "import": {"provider"},
	"module": {"providers"}, "variable": {"type"}, "lifecycle": {"ignore_changes"}, "dynamic": {"iterator"},
	"provisioner": {"when", "on_failure"}, "action_trigger": {"events"},
}

// HoldsReferences reports whether the names in an argument of a block, which may be a nested one, are references.
func HoldsReferences(blockType, argument string) bool {
	return !slices.Contains(keywordArguments[blockType], argument)
}

// Iterator returns the name that a dynamic block gives its element.
func Iterator(dynamic *hclsyntax.Block) string {
	if named := dynamic.Body.Attributes["iterator"]; named != nil {
		return hcl.ExprAsKeyword(named.Expr)
	}
	return strings.Join(dynamic.Labels, "")
}

// Is reports whether two blocks are the same text of one commit. Terragrunt units each have their own Block for it.
func (b *Block) Is(other *Block) bool { return b != nil && other != nil && b.Syntax == other.Syntax }

// ExpressionsAt returns what sets the attribute or nested block at a dotted path, such as metadata.0.name.
// For a nested block, dynamic or not, that is every expression in it.
func (b *Block) ExpressionsAt(path string) []hclsyntax.Expression {
	steps := slices.DeleteFunc(strings.Split(path, "."), func(step string) bool { return strings.Trim(step, "0123456789") == "" })
	return expressionsAt(&hclsyntax.Body{Attributes: b.Arguments, Blocks: b.Syntax.Body.Blocks}, steps)
}

func expressionsAt(body *hclsyntax.Body, steps []string) (found []hclsyntax.Expression) {
	if len(steps) == 0 {
		Expressions(body, func(attribute *hclsyntax.Attribute) { found = append(found, attribute.Expr) })
		return found
	}
	if attribute := body.Attributes[steps[0]]; attribute != nil {
		return []hclsyntax.Expression{attribute.Expr}
	}
	for _, inner := range body.Blocks {
		if inner.Type == steps[0] {
			found = append(found, expressionsAt(inner.Body, steps[1:])...)
		} else if inner.Type == "dynamic" && slices.Equal(inner.Labels, steps[:1]) {
			found = append(found, expressionsAt(inner.Body, nil)...)
		}
	}
	return found
}
