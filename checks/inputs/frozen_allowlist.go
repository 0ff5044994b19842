package inputs

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/finding"
	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// leastNames is where an enum ends and a catalogue begins.
const leastNames = 10

func findFrozenAllowlists(in *rule.Run) []finding.Finding {
	var findings []finding.Finding
	inQuestion, seen := rule.Shared(in, variablesInQuestion), map[*source.Block]bool{}
	for scope := range ownModules(in.Head) {
		for _, variable := range scope.Module.Blocks("variable") {
			if seen[variable] || len(variable.Nested("validation")) == 0 {
				continue
			}
			seen[variable] = true
			if list := allowlistOf(variable); list != nil && (slices.Contains(inQuestion, variable) || list.editedOutside(variable, in)) {
				findings = append(findings, list.describe(variable))
			}
		}
	}
	return findings
}

func (l *allowlist) describe(variable *source.Block) finding.Finding {
	result := aboutVariable(variable)
	result.Summary = finding.Textf("%s accepts only %d names that are listed by hand.", code(variable.Name()), len(l.names))
	result.Detail = finding.Textf("Each name that the cloud adds then needs a change to the module before anyone can use it.")
	result.Advice = finding.Textf("Unless the list is a policy, check only the form of the name and let the provider reject unknown ones.")
	result.Causes = []finding.Location{rule.At(l.where)}
	return result
}

// allowlist is a list of names that a validation lets through.
type allowlist struct {
	names []string
	where hcl.Range
}

// editedOutside covers a list that is kept in a local.
func (l *allowlist) editedOutside(variable *source.Block, in *rule.Run) bool {
	return !l.where.Overlaps(variable.Range) && in.BaseRepo.File(l.where.Filename) != nil && !inBase(l.where, in)
}

func allowlistOf(variable *source.Block) *allowlist {
	search := listSearch{module: variable.Module, seen: map[string]bool{}}
	for _, validation := range variable.Nested("validation") {
		if condition := validation.Body.Attributes["condition"]; condition != nil {
			search.in(condition.Expr)
		}
	}
	for _, list := range search.lists {
		if len(list.names) >= leastNames && areCloudNames(list.names, variable.Name()+" "+strings.Join(search.attributes, " ")) {
			return &list
		}
	}
	return nil
}

// listSearch collects the written lists in a condition and in the locals that it reads.
type listSearch struct {
	module *source.Module
	seen   map[string]bool
	lists  []allowlist
	// attributes are those that the condition reads, which say what the names are names of.
	attributes []string
}

func (s *listSearch) in(condition hclsyntax.Expression) {
	compared := allowlist{where: condition.Range()}
	var denials []hcl.Range
	_ = hclsyntax.VisitAll(condition, func(node hclsyntax.Node) hcl.Diagnostics {
		if len(denials) > 0 && denials[len(denials)-1].ContainsOffset(node.Range().Start.Byte) {
			return nil
		}
		switch node := node.(type) {
		case *hclsyntax.UnaryOpExpr:
			// A list of what is forbidden does not go stale in the same way.
			if calls(unwrap(node.Val), "contains", "can") {
				denials = append(denials, node.Range())
			}
		case *hclsyntax.BinaryOpExpr:
			if node.Op == hclsyntax.OpEqual {
				compared.names = append(compared.names, literalStrings(node.LHS, node.RHS)...)
			}
		case *hclsyntax.ScopeTraversalExpr:
			s.reference(node)
		case hclsyntax.Expression:
			s.lists = append(s.lists, allowlist{names: listed(node), where: node.Range()})
		}
		return nil
	})
	s.lists = append(s.lists, compared)
}

func (s *listSearch) reference(reference *hclsyntax.ScopeTraversalExpr) {
	names := source.Names(reference.Traversal)
	s.attributes = append(s.attributes, names[1:]...)
	if len(names) > 1 && names[0] == "local" && s.module.Locals[names[1]] != nil && !s.seen[names[1]] {
		s.seen[names[1]] = true
		s.in(s.module.Locals[names[1]].Expr)
	}
}

// listed returns the names in a list, in a map's keys, or among a pattern's alternatives.
func listed(expr hclsyntax.Expression) []string {
	var names []string
	switch expr := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		return literalStrings(expr.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			if name, ok := shape.LiteralKey(item.KeyExpr); ok {
				names = append(names, name)
			}
		}
	case *hclsyntax.FunctionCallExpr:
		if calls(expr, "regex", "regexall") && len(expr.Args) > 0 {
			for alternative := range strings.SplitSeq(strings.Join(literalStrings(expr.Args[0]), ""), "|") {
				names = append(names, strings.Trim(strings.ReplaceAll(alternative, `\`, ""), "^$()?:"))
			}
		}
	}
	return names
}

func literalStrings(exprs ...hclsyntax.Expression) []string {
	var texts []string
	for _, expr := range exprs {
		if value := source.Literal(expr); value.Type() == cty.String && !value.IsNull() {
			texts = append(texts, value.AsString())
		}
	}
	return texts
}
