package source

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

var errTooLarge = errors.New("the result would be too large")

// joinsArguments names the functions whose result can be as large as all of their arguments together.
var joinsArguments = map[string]bool{"concat": true, "setunion": true, "format": true, "formatlist": true}

func isTooLarge(problem *hcl.Diagnostic) bool {
	extra, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](problem)
	return ok && errors.Is(extra.FunctionCallError(), errTooLarge)
}

// bounded refuses a call whose result would be far larger than its arguments, before any of it is made.
func bounded(inner function.Function, weight func(args []cty.Value) float64) function.Function {
	return function.New(&function.Spec{
		Params: inner.Params(), VarParam: inner.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if weight(args) > maxWeight {
				return cty.NilVal, errTooLarge
			}
			return inner.Call(args)
		},
	})
}

func textOf(value cty.Value) string {
	if value, _ = value.Unmark(); value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
		return value.AsString()
	}
	return ""
}

func lengthOf(value cty.Value) float64 {
	if value, _ = value.Unmark(); value.IsKnown() && !value.IsNull() && value.CanIterateElements() {
		return float64(value.LengthInt())
	}
	return 1
}

func textWeight(text string) float64 { return float64(len(text)) / bytesPerWeight }

func productSize(args []cty.Value) float64 {
	combinations, each := 1.0, 1.0
	for _, argument := range args {
		combinations *= lengthOf(argument)
		each += float64(weigh(argument, maxWeight)) / max(1, lengthOf(argument))
	}
	return combinations * each
}

var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(\[)?`)

func formatSize(args []cty.Value) float64 {
	rows, largest := 1.0, 0.0
	for _, argument := range args[1:] {
		rows = max(rows, lengthOf(argument))
		largest = max(largest, float64(weigh(argument, maxWeight))/max(1, lengthOf(argument)))
	}
	row := textWeight(textOf(args[0]))
	for _, verb := range formatVerb.FindAllStringSubmatch(textOf(args[0]), -1) {
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		row += (width+precision)/bytesPerWeight + largest
	}
	return rows * row
}

func indentSize(args []cty.Value) float64 {
	spaces, _ := args[0].AsBigFloat().Float64()
	return spaces * float64(1+strings.Count(textOf(args[1]), "\n")) / bytesPerWeight
}

func joinSize(args []cty.Value) float64 {
	weight := 0.0
	for _, list := range args[1:] {
		weight += lengthOf(list)*textWeight(textOf(args[0])) + float64(weigh(list, maxWeight))
	}
	return weight
}

func replaceSize(args []cty.Value) float64 {
	text, search := textOf(args[0]), textOf(args[1])
	matches := strings.Count(text, search)
	if len(search) > 1 && strings.HasPrefix(search, "/") {
		matches = len(text) + 1
	}
	return float64(matches) * textWeight(textOf(args[2]))
}

func splitSize(args []cty.Value) float64 {
	return float64(strings.Count(textOf(args[1]), textOf(args[0])))
}

// decodedWeight is what an element weighs while a decoder or a regular expression makes it.
const decodedWeight = 4

func matchesSize(args []cty.Value) float64 {
	pattern, err := regexp.Compile(textOf(args[0]))
	if err != nil {
		return 0
	}
	each := decodedWeight + pattern.NumSubexp()
	return float64(each * len(pattern.FindAllStringIndex(textOf(args[1]), maxWeight/each+1)))
}

// documentSize guards the decoders, which recurse without a limit.
func documentSize(args []cty.Value) float64 {
	text := textOf(args[0])
	if bracketsLookDeep([]byte(text)) {
		return maxWeight + 1
	}
	return float64(decodedWeight * max(strings.Count(text, ","), strings.Count(text, "\n")))
}
