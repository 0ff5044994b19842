package source

import (
	"io/fs"
	"path"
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
}

// Name is what the module knows the block by: aws_vpc.main, data.aws_region.this, or the one label of other blocks.
func (b *Block) Name() string {
	name := strings.Join(b.Syntax.Labels, ".")
	if b.Syntax.Type == "data" {
		return "data." + name
	}
	return name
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

// Nested returns the blocks of one type that lie directly inside this one.
func (b *Block) Nested(kind string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(b.Syntax.Body.Blocks), func(nested *hclsyntax.Block) bool { return nested.Type != kind })
}

// Editable reports whether a fix may change the block: it is sound native syntax that users own, all in one place.
func (b *Block) Editable() bool {
	return !b.File.JSON && !b.File.Broken && !b.Overridden && !IsDownloaded(b.File.Path)
}

// IsDownloaded reports whether the path lies in Terraform's cache of modules.
func IsDownloaded(name string) bool { return strings.Contains("/"+name+"/", "/.terraform/") }

// Source returns a module call's source, or "" if it is no literal.
func (b *Block) Source() string {
	value := Literal(b.Argument("source"))
	if value.Type() != cty.String || value.IsNull() {
		return ""
	}
	return value.AsString()
}

// LocalSource returns the folder that a module call names, if that is in the repository.
func (b *Block) LocalSource() (string, bool) {
	dir := path.Join(b.Module.Dir, strings.ReplaceAll(b.Source(), `\`, "/"))
	return dir, isLocalPath(b.Source()) && fs.ValidPath(dir)
}

func isLocalPath(source string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(source, `\`, "/"), "/")
	return first == "." || first == ".."
}

// Literal returns the value of an expression that needs nothing else to be evaluated, and otherwise an unknown value.
func Literal(expr hclsyntax.Expression) cty.Value {
	if expr == nil {
		return cty.DynamicVal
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
