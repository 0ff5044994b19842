package rekey

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

var errStaticReference = errors.New("a replace_triggered_by or a destroy-time provisioner goes by position, and allows no expression in its place")

// namesAddresses reports whether a block's arguments are addresses in the state, which are no references.
func namesAddresses(block *source.Block, attribute *hclsyntax.Attribute) bool {
	kind := block.Syntax.Type
	return kind == "moved" || kind == "removed" && attribute.Name == "from" || kind == "import" && attribute.Name == "to"
}

// argument is an attribute that is being rewritten.
type argument struct {
	*converter
	block     *source.Block
	attribute *hclsyntax.Attribute
	// path leads from the block to the attribute, through nested blocks.
	path   []string
	member bool
	err    error
}

func (c *converter) rewriteBlock(block *source.Block) error {
	if block.File.JSON {
		return nil
	}
	var first error
	var visit func(body *hclsyntax.Body, path []string, destroying bool)
	visit = func(body *hclsyntax.Body, path []string, destroying bool) {
		for _, attribute := range inOrder(body) {
			a := &argument{converter: c, block: block, attribute: attribute, path: append(slices.Clip(path), attribute.Name), member: c.Group.Has(block)}
			if namesAddresses(block, attribute) || a.member && attribute == block.Repetition() {
				continue
			}
			edits := a.edits()
			if c.Edits = append(c.Edits, edits...); destroying && len(edits) > 0 {
				a.err = errStaticReference
			}
			first = cmp.Or(first, a.err)
		}
		for _, nested := range body.Blocks {
			name := nested.Type
			if name == "dynamic" && len(nested.Labels) == 1 {
				name = nested.Labels[0]
			}
			visit(nested.Body, append(slices.Clip(path), name), destroying || runsOnDestroy(nested))
		}
	}
	visit(block.Syntax.Body, nil, false)
	return first
}

func inOrder(body *hclsyntax.Body) []*hclsyntax.Attribute {
	var attributes []*hclsyntax.Attribute
	source.Expressions(&hclsyntax.Body{Attributes: body.Attributes}, func(a *hclsyntax.Attribute) { attributes = append(attributes, a) })
	return attributes
}

func runsOnDestroy(block *hclsyntax.Block) bool {
	when := block.Body.Attributes["when"]
	return block.Type == "provisioner" && when != nil && hcl.ExprAsKeyword(when.Expr) == "destroy"
}

func (a *argument) edits() []finding.Edit {
	switch strings.Join(a.path, ".") {
	case "depends_on":
		return replacing(a.attribute.Expr, a.dependency)
	case "lifecycle.replace_triggered_by":
		return replacing(a.attribute.Expr, a.trigger)
	default:
		return replacing(a.attribute.Expr, a.value)
	}
}

// replacement gives the edits for a node, and whether they also cover everything inside it.
type replacement func(hclsyntax.Expression) (edits []finding.Edit, done bool)

func replacing(expr hclsyntax.Expression, replace replacement) []finding.Edit {
	w := &replacer{replace: replace}
	_ = hclsyntax.Walk(expr, w)
	return w.edits
}

type replacer struct {
	replace replacement
	edits   []finding.Edit
	// skipped is the depth below a node that has been dealt with.
	skipped int
}

func (r *replacer) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if r.skipped > 0 {
		r.skipped++
	} else if expr, ok := node.(hclsyntax.Expression); ok {
		edits, done := r.replace(expr)
		if r.edits = append(r.edits, edits...); done {
			r.skipped = 1
		}
	}
	return nil
}

func (r *replacer) Exit(hclsyntax.Node) hcl.Diagnostics {
	r.skipped = max(0, r.skipped-1)
	return nil
}

func as(where hcl.Range, text string) ([]finding.Edit, bool) {
	return []finding.Edit{edit.Replace(where, text)}, true
}

// reference returns the member that the very expression names, and the steps that follow.
func (a *argument) reference(expr hclsyntax.Expression) (*source.Block, hcl.Traversal) {
	if _, plain := expr.(*hclsyntax.ScopeTraversalExpr); plain {
		if block, rest := target(a.module, expr); a.Group.Has(block) {
			return block, rest
		}
	}
	return nil, nil
}

// whole returns the member if the expression is all its instances, or a splat of them with the rest of that splat.
func (a *argument) whole(expr hclsyntax.Expression) (*source.Block, string) {
	splat, isSplat := expr.(*hclsyntax.SplatExpr)
	if isSplat {
		expr = splat.Source
	}
	block, rest := a.reference(expr)
	switch {
	case block == nil || len(rest) > 0 || isSplat && !a.counted:
		return nil, ""
	case isSplat:
		return block, a.rewritten(splat.Each, hcl.Range{Start: splat.MarkerRange.End, End: splat.SrcRange.End})
	default:
		return block, ""
	}
}

// rewritten returns the text of a range with the expression in it rewritten.
func (a *argument) rewritten(expr hclsyntax.Expression, within hcl.Range) string {
	edits, _ := edit.Merge(&finding.Fix{Edits: replacing(expr, a.value)})
	var text strings.Builder
	done := within.Start.Byte
	for _, edit := range edits {
		text.Write(a.block.File.Bytes[done:edit.Start])
		text.WriteString(edit.Text)
		done = edit.End
	}
	text.Write(a.block.File.Bytes[done:within.End.Byte])
	return text.String()
}

func (a *argument) value(expr hclsyntax.Expression) ([]finding.Edit, bool) {
	if edits, done := a.ownElement(expr); done {
		return edits, true
	}
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "length" && len(call.Args) == 1 {
		if block, rest := a.reference(call.Args[0]); block != nil && len(rest) == 0 {
			return nil, true
		}
		if block, _ := a.whole(call.Args[0]); block != nil {
			return as(call.Args[0].Range(), block.RefName())
		}
	}
	if index, ok := expr.(*hclsyntax.IndexExpr); ok {
		if block, rest := a.reference(index.Collection); block != nil && len(rest) == 0 {
			return as(index.Range(), a.one(block, a.rewritten(index.Key, index.Key.Range())))
		}
	}
	if block, rest := a.whole(expr); block != nil {
		return as(expr.Range(), a.all(block, rest))
	}
	if block, rest := a.reference(expr); block != nil {
		return as(hcl.RangeBetween(expr.Range(), rest[0].SourceRange()), a.one(block, literalKey(rest[0]).inner()))
	}
	return nil, false
}

// writtenKey is a constant key in a reference.
type writtenKey struct{ addrs.Key }

func (k writtenKey) inner() string {
	return strings.TrimSuffix(strings.TrimPrefix(k.String(), "["), "]")
}

func literalKey(step hcl.Traverser) writtenKey {
	if attribute, ok := step.(hcl.TraverseAttr); ok {
		return writtenKey{addrs.NameKey(attribute.Name)}
	}
	index, _ := step.(hcl.TraverseIndex)
	return writtenKey{addrs.KeyOf(index.Key)}
}

// dependency drops the key: Terraform waits for the whole block in any case.
func (a *argument) dependency(expr hclsyntax.Expression) ([]finding.Edit, bool) {
	if block, rest := a.reference(expr); block != nil && len(rest) > 0 {
		return as(expr.Range(), block.RefName())
	}
	return nil, false
}

// trigger rewrites a reference in replace_triggered_by, whose key must be a constant, count.index or each.key.
func (a *argument) trigger(expr hclsyntax.Expression) ([]finding.Edit, bool) {
	if index, ok := expr.(*hclsyntax.IndexExpr); ok {
		block, _ := a.reference(index.Collection)
		if (block != nil) != a.member || a.member && !isOwnKey(index.Key) {
			a.err = errStaticReference
		} else if a.member {
			return as(index.Key.Range(), "each.key")
		}
		return nil, true
	}
	if block, rest := a.reference(expr); block != nil && len(rest) > 0 {
		site := a.ordered[0]
		if i, declared := site.indexes[literalKey(rest[0]).Key]; declared && a.uniform() {
			return as(rest[0].SourceRange(), addrs.NameKey(site.keys[i]).String())
		}
		a.err = errStaticReference
	}
	return nil, false
}

// uniform reports whether every site has the same keys, so that one can be written out.
func (c *converter) uniform() bool {
	return !slices.ContainsFunc(c.ordered, func(s *site) bool { return !slices.Equal(s.keys, c.ordered[0].keys) })
}
