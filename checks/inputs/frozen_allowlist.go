package inputs

import (
	"regexp"
	"strings"
	"sync"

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

func findFrozenAllowlists(in *rule.Input) []finding.Finding {
	var findings []finding.Finding
	variables := rule.Shared(in, variablesInQuestion)
	for scope := range scopes(in.Head) {
		for _, variable := range scope.Module.Blocks("variable") {
			if len(variable.Nested("validation")) == 0 {
				continue
			}
			list := allowlistOf(variable)
			if list == nil || !variables.has(variable) && !list.edited(in) {
				continue
			}
			result := aboutVariable(variable)
			result.Summary = finding.Textf("%s accepts only %d names that are listed by hand.", code(variable.Name()), len(list.names))
			result.Detail = finding.Textf("Each name that the cloud adds then needs a new release of the module before anyone can use it.")
			result.Advice = finding.Textf("Check only the form of the name and let the provider reject unknown ones, unless the list is a policy.")
			result.Causes = []finding.Location{rule.At(list.where)}
			findings = append(findings, result)
		}
	}
	return findings
}

// allowlist is a list of names that a validation lets through.
type allowlist struct {
	names []string
	where hcl.Range
}

// edited covers a list that is kept in a local, outside the variable's block.
func (l *allowlist) edited(in *rule.Input) bool {
	return in.Base != nil && in.BaseRepo.File(l.where.Filename) != nil && !inBase(l.where, in)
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

var (
	// cloudName matches names that only a cloud has.
	cloudName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + strings.Join([]string{
			`.+\.(?:googleapis|amazonaws)\.com|Microsoft\..+|roles/.+|arn:aws.+|[a-z0-9-]+:[A-Z]\w+`, // services, roles and actions
			`(?:us|eu|ap|ca|sa|me|af|il|mx|cn|jp|au|br|europe|asia|australia|africa|(?:north|south)america)-[a-z]+(?:-[a-z]+)?-?\d*(?:-?[a-z])?`,
			`(?i:[a-z ]*(?:east|west|north|south|central)[a-z ]*\d?)`,                                    // Azure's regions
			`(?:(?:db|cache|ml)\.)?[a-z]+\d[a-z0-9-]*\.(?:nano|micro|small|medium|metal|\d*x?large).*`,   // AWS sizes
			`(?:[a-z]\d[a-z]?|db)-[a-z0-9-]+|(?:Standard|Basic|Premium|GP|BC|MO)_\w+|[bcm]x\d\w*[-.]\w+`, // other sizes
			`(?:nodejs|python|java|dotnet|ruby|go|php|provided)[\d.]\S*|(?:POSTGRES|MYSQL|SQLSERVER|REDIS)_\w+`,
		}, "|") + `)$`)
	})
	// cloudSubject matches what a variable is called when its values are a cloud's, whatever they look like.
	cloudSubject = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|[_ ])(?:region|zone|location|datacenter|sku|runtime|engine|api|flavor|(?:source|target|cloud|aws|ibm)_service|service_name|` +
			`(?:instance|machine|node|vm|resource)_(?:type|size|class))s?(?:$|[_ ])`)
	})
)

// areCloudNames tells a cloud's catalogue from a long list of the authors' own, such as their teams.
func areCloudNames(names []string, subject string) bool {
	count := 0
	for _, name := range names {
		if cloudName().MatchString(name) {
			count++
		}
	}
	return 2*count >= len(names) || cloudSubject().MatchString(subject)
}
