package source

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
)

// Parts splits a term that is Defined. Two terms with one shape, and with parts of equal values, have equal values.
// The parts of a data source are its arguments. The shape is empty where the source does not settle the value:
// for a resource, a module whose text is not here, the time, or chance. It may hold a secret key, and is never shown.
func (t Term) Parts() (shape string, parts []Term) {
	if shape, parts = t.split(); shape != "" {
		shape += spell(t.picked)
	}
	return shape, parts
}

func (t Term) split() (string, []Term) {
	switch e := t.Expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		return t.callShape(e), t.beside(e.Args...)
	case *hclsyntax.TemplateExpr:
		return "template", t.beside(e.Parts...)
	case *hclsyntax.TemplateJoinExpr:
		return "join", t.beside(e.Tuple)
	case *hclsyntax.TupleConsExpr:
		return "tuple", t.beside(e.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		var parts []Term
		for _, item := range e.Items {
			parts = append(parts, t.beside(item.KeyExpr, item.ValueExpr)...)
		}
		return "object", parts
	case *hclsyntax.ObjectConsKeyExpr:
		return "key", t.beside(e.Wrapped)
	case *hclsyntax.ConditionalExpr:
		return "conditional", t.beside(e.Condition, e.TrueResult, e.FalseResult)
	case *hclsyntax.BinaryOpExpr:
		return fmt.Sprintf("binary %p", e.Op), t.beside(e.LHS, e.RHS)
	case *hclsyntax.UnaryOpExpr:
		return fmt.Sprintf("unary %p", e.Op), t.beside(e.Val)
	case *hclsyntax.IndexExpr:
		return "index", t.beside(e.Collection, e.Key)
	case *hclsyntax.SplatExpr:
		return "splat", t.beside(e.Source, e.Each)
	case *hclsyntax.AnonSymbolExpr:
		return "element", nil
	case *hclsyntax.ForExpr:
		inside := t
		inside.bound = append(slices.Clip(t.bound), e.KeyVar, e.ValVar)
		shape := fmt.Sprintf("for %s %s %t %t", e.KeyVar, e.ValVar, e.Group, e.KeyExpr == nil)
		return shape, append(t.beside(e.CollExpr), inside.beside(e.KeyExpr, e.ValExpr, e.CondExpr)...)
	case *hclsyntax.ScopeTraversalExpr:
		return t.splitReference(e)
	default:
		return "", nil
	}
}

// callShape makes the content of a file that is read a part of the shape.
func (t Term) callShape(call *hclsyntax.FunctionCallExpr) string {
	shape := fmt.Sprint("call ", call.Name, call.ExpandFinal)
	switch {
	case slices.Contains([]string{"timestamp", "plantimestamp", "uuid", "bcrypt"}, call.Name):
		return ""
	case call.Name != "templatefile" && !strings.HasPrefix(call.Name, "file") || len(call.Args) == 0:
		return shape
	}
	value, _ := t.constant(call.Args[0])
	given, isText := addrs.KeyOf(value).Name()
	name, inside := t.Scope.Root.locate(given)
	if !isText || !inside {
		return ""
	}
	content, err := t.Scope.Root.Repo.Read(name)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%s %x", shape, sha256.Sum256(content))
}

func (t Term) splitReference(e *hclsyntax.ScopeTraversalExpr) (string, []Term) {
	shape := e.Traversal.RootName() + spell(e.Traversal[1:])
	ref, ok := t.ref()
	switch module := t.Scope.Module; {
	case !ok, ref.Kind == addrs.PathValue, ref.Kind == addrs.ToolValue, ref.Kind == addrs.Resource && module.Resources[ref.Name] == nil:
		// The name of a loop or of a dynamic block stands for a collection that is a part of its own.
		return shape, nil
	case ref.Kind == addrs.Module && module.Calls[ref.Name] != nil:
		if outputs, ok := t.outputsOf(ref); ok {
			return shape, outputs
		}
	case ref.Kind == addrs.Data && module.Resources[ref.Name] != nil:
		block := module.Resources[ref.Name]
		var arguments []hclsyntax.Expression
		for _, attribute := range block.Attributes() {
			if !slices.Contains([]string{"count", "for_each", "depends_on"}, attribute.Name) {
				shape, arguments = shape+" "+attribute.Name, append(arguments, attribute.Expr)
			}
		}
		var parts []Term
		keys, _ := t.Scope.selected(block, ref.Rest)
		for _, key := range keys {
			parts = append(parts, Term{Scope: t.Scope, block: block, key: key}.beside(arguments...)...)
		}
		return shape, parts
	}
	return "", nil
}
