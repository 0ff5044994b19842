package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"

	tfjson "github.com/hashicorp/terraform-json"
)

// ReferencesIn returns the references that the plan's configuration lists for some expressions, which may be nil.
func ReferencesIn(expressions ...*tfjson.Expression) []string {
	var references []string
	for _, expression := range expressions {
		if expression == nil || expression.ExpressionData == nil {
			continue
		}
		references = append(references, expression.References...)
		for _, block := range expression.NestedBlocks {
			references = append(references, ReferencesIn(slices.Collect(maps.Values(block))...)...)
		}
	}
	return references
}

// ParseReferences reads such a list. The plan has module.a beside each module.a.output, of which only the longer is kept.
func ParseReferences(references []string) []addrs.Ref {
	var traversals []hcl.Traversal
	for _, reference := range references {
		if slices.ContainsFunc(references, func(longer string) bool {
			return strings.HasPrefix(longer, reference+".") || strings.HasPrefix(longer, reference+"[")
		}) {
			continue
		}
		if traversal, problems := hclsyntax.ParseTraversalAbs([]byte(reference), "", hcl.InitialPos); !problems.HasErrors() {
			traversals = append(traversals, traversal)
		}
	}
	return addrs.ParseRefs(traversals)
}
