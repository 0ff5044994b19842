package source

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A number such as 1e999999999 is short to write, and takes minutes to print or to add to.
const (
	maxDigits = 1000
	maxBits   = maxDigits * 10 / 3
)

// isHuge reports whether a value is a number with too many digits, on either side of the point.
func isHuge(value cty.Value) bool {
	if value, _ = value.Unmark(); value.Type() != cty.Number || !value.IsKnown() || value.IsNull() {
		return false
	}
	exponent := value.AsBigFloat().MantExp(nil)
	return max(exponent, -exponent) > maxBits
}

// spellsHuge reports whether a text would convert to such a number.
func spellsHuge(text string) bool {
	exponent := strings.TrimLeft(text, "+-.0123456789")
	switch {
	case len(text)-len(exponent) > maxDigits:
		return true
	case len(exponent) == len(text) || exponent == "" || !strings.ContainsAny(exponent[:1], "eEpP"):
		return false
	}
	power, _ := strconv.ParseFloat(exponent[1:], 64)
	return max(power, -power) > maxDigits
}

// numbersLookHuge is quick and takes no notice of strings and comments.
func numbersLookHuge(data []byte) bool {
	digits, afterE := 0, false
	for _, c := range data {
		switch {
		case '0' <= c && c <= '9':
			if digits++; digits > maxDigits || afterE && digits > 3 {
				return true
			}
		case c != '+' && c != '-':
			digits, afterE = 0, c == 'e' || c == 'E'
		}
	}
	return false
}

// operand is one side of an arithmetic operator or a comparison, which converts a string to a number.
type operand struct {
	hclsyntax.Expression
	budget *exprBudget
}

func (o operand) Value(context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, problems := o.Expression.Value(context)
	if isHuge(value) || spellsHuge(textOf(value)) {
		o.budget.exhaust()
		return cty.DynamicVal, nil
	}
	return value, problems
}

func (m *exprBudget) operand(expr hclsyntax.Expression, op *hclsyntax.Operation) hclsyntax.Expression {
	if op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual {
		return m.copy(expr)
	}
	return operand{m.copy(expr), m}
}
