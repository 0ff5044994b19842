package upgrade

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

const (
	mostCandidates = 400
	// longestCandidate bounds the strings and lists that are built to test a limit on length.
	longestCandidate = 1100
)

// Refused returns values of one of the module's variables that pass its validations in the base, and fail one in the head.
// The values tried are those that the conditions mention, and their neighbours.
func (c *Comparison) Refused(name string) []cty.Value {
	old, now := c.base.Top.Module.Variables[name], c.head.Top.Module.Variables[name]
	if len(now.Nested("validation")) == 0 || conditionText(c.base, old) == conditionText(c.head, now) {
		return nil
	}
	var refused []cty.Value
	for _, value := range candidates(typeOf(old), name, slices.Concat(constantsOf(c.base, old), constantsOf(c.head, now))) {
		if validate(c.base, old, value).RawEquals(cty.True) && validate(c.head, now, value).RawEquals(cty.False) {
			refused = append(refused, value)
		}
	}
	return refused
}

// Refuses reports whether a value is certain to fail a validation of one of the head's variables.
func (c *Comparison) Refuses(name string, value cty.Value) bool {
	return validate(c.head, c.head.Top.Module.Variables[name], value).RawEquals(cty.False)
}

// validate returns true, false or an unknown value.
func validate(root *source.Root, variable *source.Block, value cty.Value) cty.Value {
	scope := root.With(root.Repo, source.Options{Inputs: map[string]cty.Value{variable.Name(): value}}).Top
	verdict := cty.True
	if !scope.Variable(variable.Name()).IsKnown() {
		return cty.DynamicVal
	}
	for _, condition := range conditionsOf(variable) {
		switch result, _ := source.Unmark(scope.Eval(condition, source.Instance{})); {
		case result.RawEquals(cty.False):
			return result
		case !result.RawEquals(cty.True):
			verdict = cty.DynamicVal
		}
	}
	return verdict
}

func conditionsOf(variable *source.Block) []hclsyntax.Expression {
	var conditions []hclsyntax.Expression
	for _, validation := range variable.Nested("validation") {
		if condition := validation.Body.Attributes["condition"]; condition != nil {
			conditions = append(conditions, condition.Expr)
		}
	}
	return conditions
}

// behindConditions returns a variable's conditions, and the locals that they read.
func behindConditions(root *source.Root, variable *source.Block) []hclsyntax.Expression {
	all := conditionsOf(variable)
	for _, condition := range conditionsOf(variable) {
		for _, step := range root.Top.Follow(condition) {
			if step.Kind == source.LocalStep && step.Definition != nil {
				all = append(all, step.Definition.Expr)
			}
		}
	}
	return all
}

func conditionText(root *source.Root, variable *source.Block) string {
	var text strings.Builder
	for _, expr := range behindConditions(root, variable) {
		text.WriteString(textOf(root, expr) + "\n")
	}
	return text.String()
}

// constantsOf returns the default, and the strings and numbers in the conditions.
func constantsOf(root *source.Root, variable *source.Block) []cty.Value {
	exprs := behindConditions(root, variable)
	if fallback := variable.Argument("default"); fallback != nil {
		exprs = append(exprs, fallback)
	}
	var found []cty.Value
	for _, expr := range exprs {
		_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
			switch node := node.(type) {
			case *hclsyntax.LiteralValueExpr:
				found = append(found, node.Val)
			case *hclsyntax.ObjectConsKeyExpr:
				found = append(found, source.Literal(node))
			}
			return nil
		})
	}
	return slices.DeleteFunc(found, func(value cty.Value) bool { return !value.IsKnown() || value.IsNull() })
}

// candidates returns values of a type that are likely to lie on either side of a condition, plainest first.
func candidates(kind cty.Type, name string, constants []cty.Value) []cty.Value {
	var values []cty.Value
	numbers := numbersNear(constants)
	lengths := slices.DeleteFunc(slices.Clone(numbers), func(n int64) bool { return n < 0 || n > longestCandidate })
	switch {
	case kind == cty.Bool:
		values = []cty.Value{cty.True, cty.False}
	case kind == cty.Number:
		for _, n := range numbers {
			values = append(values, cty.NumberIntVal(n))
		}
	case kind.IsCollectionType():
		wrap := func(elements ...cty.Value) cty.Value {
			if !kind.IsMapType() {
				return cty.TupleVal(elements)
			}
			byKey := map[string]cty.Value{}
			for i, element := range elements {
				byKey["k"+strings.Repeat("x", i)] = element
			}
			return cty.ObjectVal(byKey)
		}
		elements := candidates(kind.ElementType(), name, constants)
		for _, element := range elements {
			values = append(values, wrap(element))
		}
		for _, n := range lengths {
			values = append(values, wrap(slices.Repeat(elements[:min(1, len(elements))], int(n))...))
		}
	case kind.IsObjectType():
		for _, attribute := range slices.Sorted(maps.Keys(kind.AttributeTypes())) {
			for _, value := range candidates(kind.AttributeType(attribute), attribute, constants) {
				fields := map[string]cty.Value{}
				maps.Copy(fields, sample(kind, name).AsValueMap())
				fields[attribute] = value
				values = append(values, cty.ObjectVal(fields))
			}
		}
	case !kind.IsTupleType():
		for _, text := range textsNear(constants, name, lengths) {
			values = append(values, cty.StringVal(text))
		}
	}
	return values[:min(len(values), mostCandidates)]
}

func numbersNear(constants []cty.Value) []int64 {
	var numbers []int64
	for _, constant := range constants {
		if constant.Type() == cty.Number {
			n, _ := constant.AsBigFloat().Int64()
			numbers = append(numbers, n-1, n, n+1)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func textsNear(constants []cty.Value, name string, lengths []int64) []string {
	var texts []string
	for _, constant := range constants {
		if constant.Type() != cty.String {
			continue
		}
		// A pattern is no value, but the words of ^(basic|premium)$ are.
		if text := constant.AsString(); strings.ContainsAny(text, "^$|[") {
			texts = append(texts, wordsOfPattern(text)...)
		} else {
			texts = append(texts, text)
		}
	}
	texts = append(texts, sample(cty.String, name).AsString(), "abc", "abc1", "Abc", "a-b", "a_b", "a.b", "1abc")
	for _, n := range lengths {
		texts = append(texts, strings.Repeat("a", int(n)))
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

// wordsOfPattern returns a regular expression's plain alternatives, and strings just past the bounds of its {m,n}.
func wordsOfPattern(pattern string) []string {
	words := slices.DeleteFunc(strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune("^$|()", r) }),
		func(word string) bool { return strings.ContainsAny(word, `[]\*+?{}`) })
	for _, bound := range repeatBound.FindAllStringSubmatch(pattern, -1) {
		n, _ := strconv.Atoi(bound[1])
		for length := max(1, n-1); length <= n+2; length++ {
			words = append(words, strings.Repeat("a", length))
		}
	}
	return words
}

var repeatBound = regexp.MustCompile(`[{,](\d{1,3})\b`)
