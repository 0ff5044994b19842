package inputs

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/finding"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

func findSingleItemLists(in *rule.Run) []finding.Finding {
	var findings []finding.Finding
	for _, variable := range rule.Shared(in, variablesInQuestion) {
		kind, _ := source.VariableType(variable)
		typed := kind.IsListType() || kind.IsSetType()
		if !typed && (kind != cty.DynamicPseudoType || !source.Literal(variable.Argument("default")).Type().IsTupleType()) {
			continue
		}
		feeds, onlyThose := singleBlocksFed(variable)
		if len(feeds) == 0 || !onlyThose {
			continue
		}
		name, result := "var."+variable.Name(), aboutVariable(variable)
		result.Summary = finding.Textf("%s is a list, but a second item fails the plan.", code(variable.Name()))
		result.Detail = finding.Textf("It feeds %s, and %s takes at most one such block.", code(feeds[0].path), code(feeds[0].block.Syntax.Labels[0]))
		result.Advice = finding.Textf("Take one value that defaults to %s, with %s. Once the module is released, that is a breaking change.",
			code("null"), code("for_each = "+zeroOrOne(name)))
		result.Causes = []finding.Location{rule.At(feeds[0].dynamic.DefRange())}
		if feeds[0].firstOnly {
			result.Summary = finding.Textf("%s is a list, but only its first item is used.", code(variable.Name()))
		}
		if typed && !slices.ContainsFunc(feeds, func(f feed) bool { return f.firstOnly }) {
			result.Mend = propose(in, "Take a single value", scalarEdits(variable, feeds, in.HeadRepo), nil)
		}
		findings = append(findings, result)
	}
	return findings
}

func zeroOrOne(reference string) string { return reference + " == null ? [] : [" + reference + "]" }

// feed is a dynamic block that gets one repetition for each element of a list.
type feed struct {
	block   *source.Block
	dynamic *hclsyntax.Block
	// path leads to the block in the provider's schema.
	path string
	// firstOnly is set when the module gives the block the first element, and drops the others.
	firstOnly bool
}

// singleBlocksFed returns the blocks fed by a variable that may not repeat, and whether nothing else needs it to be a list.
func singleBlocksFed(variable *source.Block) (feeds []feed, onlyThose bool) {
	onlyThose = true
	seen := map[string]bool{}
	for queue := usesOf(variable); len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		local, inLocal := u.localName()
		switch {
		case u.block == variable:
		case u.dynamic() != nil && takesOne(u) && picksFirst(u):
			feeds = append(feeds, feed{block: u.block, dynamic: u.dynamic(), path: schemaPath(u.nesting), firstOnly: true})
		case asksOnlyForOne(u):
		case !keepsEveryElement(u.trail):
			onlyThose = false
		case inLocal:
			if !seen[local] {
				seen[local], queue = true, append(queue, references(variable.Module, "local", local)...)
			}
		case u.dynamic() != nil && takesOne(u):
			feeds = append(feeds, feed{block: u.block, dynamic: u.dynamic(), path: schemaPath(u.nesting)})
		case u.block.Syntax.Type != "output":
			onlyThose = false
		}
	}
	return feeds, onlyThose
}

// picksFirst reports whether a use is the x in [x[0]] or slice(x, 0, 1).
func picksFirst(u use) bool {
	reference, _ := u.trail[0].(*hclsyntax.ScopeTraversalExpr)
	switch parent := u.parent().(type) {
	case *hclsyntax.TupleConsExpr:
		return len(parent.Exprs) == 1 && readsFirst(reference)
	case *hclsyntax.FunctionCallExpr:
		return parent.Name == "slice" && len(parent.Args) == 3 && source.Literal(parent.Args[2]).RawEquals(cty.NumberIntVal(1))
	default:
		return false
	}
}

// asksOnlyForOne reports whether a use reads the first element, or asks whether there is one.
func asksOnlyForOne(u use) bool {
	reference, _ := u.trail[0].(*hclsyntax.ScopeTraversalExpr)
	_, compared := u.parent().(*hclsyntax.BinaryOpExpr)
	if calls(u.parent(), "length") && len(u.trail) > 2 {
		_, compared = u.trail[2].(*hclsyntax.BinaryOpExpr)
	}
	return compared || calls(u.parent(), "one") || readsFirst(reference)
}

func readsFirst(reference *hclsyntax.ScopeTraversalExpr) bool {
	if len(reference.Traversal) < 3 {
		return false
	}
	index, ok := reference.Traversal[2].(hcl.TraverseIndex)
	return ok && index.Key.RawEquals(cty.Zero)
}

// keepsEveryElement reports whether the whole expression has at least as many elements as the reference, if it has any.
func keepsEveryElement(trail []hclsyntax.Expression) bool {
	for i, outer := range trail[1:] {
		var keeps bool
		switch outer := outer.(type) {
		case *hclsyntax.ConditionalExpr:
			keeps = unwrap(outer.Condition) != trail[i]
		case *hclsyntax.ForExpr:
			keeps = unwrap(outer.CollExpr) == trail[i] && outer.CondExpr == nil && !outer.Group
		case *hclsyntax.SplatExpr:
			keeps = unwrap(outer.Source) == trail[i]
		default:
			keeps = calls(outer, "toset", "tolist", "coalesce", "coalescelist", "try", "distinct", "compact", "concat", "sort")
		}
		if !keeps {
			return false
		}
	}
	return true
}

func takesOne(u use) bool {
	kind := u.block.Syntax.Type
	return (kind == "resource" || kind == "data") && provider.TakesOneBlock(kind == "data", u.block.Syntax.Labels[0], schemaPath(u.nesting))
}

func schemaPath(nesting []*hclsyntax.Block) string {
	var names []string
	for i, block := range nesting {
		switch {
		case block.Type == "dynamic":
			names = slices.Concat(names, block.Labels)
		case block.Type != "content" || i == 0 || nesting[i-1].Type != "dynamic":
			names = append(names, block.Type)
		}
	}
	return strings.Join(names, ".")
}
