package source

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// labelCounts lists the top-level blocks, which JSON cannot tell from objects without a schema.
var labelCounts = map[string]int{
	"resource": 2, "data": 2, "ephemeral": 2, "action": 2, "module": 1, "variable": 1, "output": 1, "provider": 1,
	"locals": 0, "moved": 0, "removed": 0, "import": 0, "terraform": 0,
}

// terragruntLabelCounts does the same for the blocks of terragrunt.hcl.json that are read.
var terragruntLabelCounts = map[string]int{"terraform": 0, "locals": 0, "include": 1, "generate": 1}

// bareExpressions are the arguments whose JSON strings hold an expression, not a template.
var bareExpressions = map[string][]string{
	"resource": {"depends_on", "provider"}, "data": {"depends_on", "provider"}, "module": {"depends_on"},
	"variable": {"type"}, "moved": {"from", "to"}, "removed": {"from"}, "import": {"to"},
	"lifecycle": {"ignore_changes", "replace_triggered_by"},
}

// stringKind says how to read the strings in a JSON value.
type stringKind int

const (
	literalStrings stringKind = iota
	templateStrings
	expressionStrings
)

// parseJSON turns a .tf.json or .tfvars.json file into native syntax. Nested blocks of providers stay attributes.
func parseJSON(name string, data []byte) *File {
	text := data
	if bytes.HasPrefix(data, byteOrderMark) {
		text = append([]byte("   "), data[len(byteOrderMark):]...)
	}
	top, problems := hcljson.ParseExpression(text, name)
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: top.Range()}
	for key, pair := range properties(top) {
		if labels, known := terragruntLabelCounts[key]; known && strings.HasSuffix(name, ".hcl.json") {
			body.Blocks = append(body.Blocks, terragruntBlocks(key, labels, pair)...)
		} else if strings.HasSuffix(name, ".hcl.json") {
			body.Attributes[key] = jsonAttribute(key, pair, templateStrings)
		} else if !IsConfig(name) {
			body.Attributes[key] = jsonAttribute(key, pair, literalStrings)
		} else if labels, known := labelCounts[key]; known {
			body.Blocks = append(body.Blocks, jsonBlocks(key, nil, labels, pair.Key.Range(), pair.Value)...)
		}
	}
	return &File{Path: name, Bytes: data, Body: body, JSON: true, Broken: problems.HasErrors()}
}

func terragruntBlocks(kind string, labels int, pair hcl.KeyValuePair) []*hclsyntax.Block {
	for key, inner := range properties(pair.Value) {
		// An include need not have a label.
		if _, problems := hcl.ExprMap(inner.Value); kind == "include" && key == "path" && problems.HasErrors() {
			labels = 0
		}
	}
	return jsonBlocks(kind, nil, labels, pair.Key.Range(), pair.Value)
}

func properties(object hcl.Expression) func(func(string, hcl.KeyValuePair) bool) {
	return func(yield func(string, hcl.KeyValuePair) bool) {
		pairs, _ := hcl.ExprMap(object)
		for _, pair := range pairs {
			key, _ := pair.Key.Value(nil)
			if key.Type() == cty.String && key.IsKnown() && key.AsString() != "//" && !yield(key.AsString(), pair) {
				return
			}
		}
	}
}

func jsonBlocks(kind string, labels []string, missing int, head hcl.Range, value hcl.Expression) []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	if items, problems := hcl.ExprList(value); !problems.HasErrors() {
		for _, item := range items {
			blocks = append(blocks, jsonBlocks(kind, labels, missing, head, item)...)
		}
		return blocks
	}
	if missing > 0 {
		for label, pair := range properties(value) {
			blocks = append(blocks, jsonBlocks(kind, append(slices.Clip(labels), label), missing-1, pair.Key.Range(), pair.Value)...)
		}
		return blocks
	}
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: value.Range()}
	for key, pair := range properties(value) {
		switch {
		case key == "lifecycle" && kind != "locals", key == "validation" && kind == "variable":
			body.Blocks = append(body.Blocks, jsonBlocks(key, nil, 0, pair.Key.Range(), pair.Value)...)
		case key == "dynamic" && kind == "resource":
			body.Blocks = append(body.Blocks, jsonBlocks(key, nil, 1, pair.Key.Range(), pair.Value)...)
		case slices.Contains(bareExpressions[kind], key):
			body.Attributes[key] = jsonAttribute(key, pair, expressionStrings)
		case kind == "variable":
			body.Attributes[key] = jsonAttribute(key, pair, literalStrings)
		default:
			body.Attributes[key] = jsonAttribute(key, pair, templateStrings)
		}
	}
	return []*hclsyntax.Block{{
		Type: kind, Labels: labels, Body: body, TypeRange: head, LabelRanges: slices.Repeat([]hcl.Range{head}, len(labels)),
		OpenBraceRange: value.StartRange(), CloseBraceRange: value.Range(),
	}}
}

func jsonAttribute(name string, pair hcl.KeyValuePair, kind stringKind) *hclsyntax.Attribute {
	return &hclsyntax.Attribute{
		Name: name, Expr: nativeExpression(pair.Value, kind),
		NameRange: pair.Key.Range(), SrcRange: hcl.RangeBetween(pair.Key.Range(), pair.Value.Range()),
	}
}

func nativeExpression(value hcl.Expression, kind stringKind) hclsyntax.Expression {
	where := value.Range()
	if items, problems := hcl.ExprList(value); !problems.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: where, OpenRange: value.StartRange()}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, nativeExpression(item, kind))
		}
		return tuple
	}
	if pairs, problems := hcl.ExprMap(value); !problems.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: where, OpenRange: value.StartRange()}
		for _, pair := range pairs {
			key := &hclsyntax.ObjectConsKeyExpr{Wrapped: nativeExpression(pair.Key, kind)}
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: key, ValueExpr: nativeExpression(pair.Value, kind)})
		}
		return object
	}
	literal, _ := value.Value(nil)
	if kind == literalStrings || literal.Type() != cty.String || !literal.IsKnown() || literal.IsNull() {
		return &hclsyntax.LiteralValueExpr{Val: literal, SrcRange: where}
	}
	parse, lex := hclsyntax.ParseTemplate, hclsyntax.LexTemplate
	if kind == expressionStrings {
		parse, lex = hclsyntax.ParseExpression, hclsyntax.LexExpression
	}
	text := []byte(literal.AsString())
	inside := hcl.Pos{Line: where.Start.Line, Column: where.Start.Column + 1, Byte: where.Start.Byte + 1}
	if pastLimit(text, lex) == nil {
		if parsed, problems := parse(text, where.Filename, inside); !problems.HasErrors() {
			return parsed
		}
	}
	return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: where}
}
