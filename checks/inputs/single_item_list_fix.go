package inputs

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/source"
)

// scalarRewrite turns a list variable into its one element, in the module and at every call.
type scalarRewrite struct {
	// attribute is set when the element is an object of one attribute, whose value then takes its place.
	attribute string
	edits     []finding.Edit
}

// scalarEdits is nil unless every use and every caller can be rewritten. A module without callers gets its values from
// where no fix reaches.
func scalarEdits(variable *source.Block, feeds []feed, repo *source.Repo) []finding.Edit {
	callers := repo.Callers(variable.Module.Dir)
	if len(callers) == 0 || !repo.OnlyCalled(variable.Module.Dir) || hasRootSigns(variable.Module, repo) || len(usesOf(variable)) != len(feeds) || variable.Arguments["nullable"] != nil {
		return nil
	}
	for _, attribute := range slices.Compact([]string{onlyAttribute(variable), ""}) {
		if rewrite := (scalarRewrite{attribute: attribute}); rewrite.all(variable, feeds, callers) {
			return rewrite.edits
		}
	}
	return nil
}

func onlyAttribute(variable *source.Block) string {
	kind, _ := source.VariableType(variable)
	if element := kind.ElementType(); element.IsObjectType() && len(element.AttributeTypes()) == 1 {
		for name, attribute := range element.AttributeTypes() {
			if attribute.IsPrimitiveType() && !element.AttributeOptional(name) {
				return name
			}
		}
	}
	return ""
}

func (r *scalarRewrite) all(variable *source.Block, feeds []feed, callers []*source.Block) bool {
	constraint, ok := variable.Argument("type").(*hclsyntax.FunctionCallExpr)
	if !ok || !variable.Editable() {
		return false
	}
	element := constraint.Args[0]
	if object, ok := element.(*hclsyntax.FunctionCallExpr); ok && r.attribute != "" {
		element = r.field(object.Args[0])
	}
	ok = r.keepOnly(variable.File, constraint, element) && r.value(variable, "default")
	for _, feed := range feeds {
		ok = ok && r.dynamic(feed, variable.Name())
	}
	for _, call := range callers {
		ok = ok && r.value(call, variable.Name())
	}
	return ok
}

// value rewrites a list that is written out and has at most one element.
func (r *scalarRewrite) value(block *source.Block, name string) bool {
	expr := block.Argument(name)
	if expr == nil {
		return true
	}
	list, ok := expr.(*hclsyntax.TupleConsExpr)
	switch {
	case !ok || len(list.Exprs) > 1 || !block.Editable():
		return false
	case len(list.Exprs) == 0:
		r.edits = append(r.edits, edit.Replace(list.Range(), "null"))
		return !hasComment(block.File.Text(list.Range()))
	}
	element := list.Exprs[0]
	if r.attribute != "" {
		element = r.field(element)
	}
	return neverNull(element) && r.keepOnly(block.File, list, element)
}

// neverNull matters because null will mean no block, and so would anything unknown until the apply.
func neverNull(expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.ObjectConsExpr, *hclsyntax.TemplateExpr:
		return true
	default:
		value := source.Literal(expr)
		return value.IsKnown() && !value.IsNull()
	}
}

// field returns the expression of the one attribute in a written object, or nil.
func (r *scalarRewrite) field(expr hclsyntax.Expression) hclsyntax.Expression {
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok && len(object.Items) == 1 {
		if name, _ := shape.LiteralKey(object.Items[0].KeyExpr); name == r.attribute {
			return object.Items[0].ValueExpr
		}
	}
	return nil
}

// keepOnly replaces an expression with a part of it, unless a comment would go with the rest.
func (r *scalarRewrite) keepOnly(file *source.File, whole, part hclsyntax.Expression) bool {
	if part == nil {
		return false
	}
	outer, inner := whole.Range(), part.Range()
	r.edits = append(r.edits, edit.Replace(outer, file.Text(inner)))
	return !hasComment(string(file.Bytes[outer.Start.Byte:inner.Start.Byte]) + string(file.Bytes[inner.End.Byte:outer.End.Byte]))
}

func hasComment(punctuation string) bool { return strings.ContainsAny(punctuation, "#/") }

func (r *scalarRewrite) dynamic(feed feed, variable string) bool {
	repetition := feed.dynamic.Body.Attributes["for_each"].Expr
	if kind, name := bareReference(repetition); kind != "var" || name != variable || !feed.block.Editable() {
		return false
	}
	r.edits = append(r.edits, edit.Replace(repetition.Range(), zeroOrOne("var."+variable)))
	ok := true
	source.Expressions(feed.dynamic.Body, func(argument *hclsyntax.Attribute) {
		for _, reference := range argument.Expr.Variables() {
			if argument.Name != "iterator" && reference.RootName() == shape.Iterator(feed.dynamic) {
				ok = r.element(reference) && ok
			}
		}
	})
	return ok
}

// element rewrites a reference to the dynamic block's iterator. Its key would change for a set, so only value will do.
func (r *scalarRewrite) element(reference hcl.Traversal) bool {
	names := source.Names(reference)
	if len(names) < 2 || names[1] != "value" {
		return false
	}
	if r.attribute == "" {
		return true
	}
	if len(names) < 3 || names[2] != r.attribute {
		return false
	}
	r.edits = append(r.edits, edit.Replace(reference[2].SourceRange(), ""))
	return true
}
