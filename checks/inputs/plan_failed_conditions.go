package inputs

import (
	"path"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

// ruleMessage returns the error_message of the validation or condition that failed. It is read from the source, with
// its interpolations left out, because the logged one can hold values.
func (d *diagnosis) ruleMessage(f *failure) string {
	where, ok := f.validation(d.root)
	if !ok {
		where, ok = f.position(), strings.HasSuffix(f.Summary, "condition failed")
	}
	if !ok || d.root == nil || d.root.Repo.File(where.Filename) == nil {
		return ""
	}
	for body := d.root.Repo.File(where.Filename).Body; body != nil; body = bodyAt(body, where.Start.Line) {
		if message := body.Attributes["error_message"]; message != nil {
			return outline(message.Expr)
		}
	}
	return ""
}

func (f *failure) position() hcl.Range {
	return hcl.Range{Filename: f.path, Start: hcl.Pos{Line: f.Line}}
}

// validation returns the line of the validation block that rejected a value.
func (f *failure) validation(root *source.Root) (hcl.Range, bool) {
	_, at, ok := strings.Cut(f.Detail, "validation rule at ")
	if !ok || root == nil {
		return hcl.Range{}, false
	}
	file, rest, _ := strings.Cut(at, ":")
	number, _, _ := strings.Cut(rest, ",")
	line, err := strconv.Atoi(number)
	return hcl.Range{Filename: path.Join(root.Dir, strings.ReplaceAll(file, `\`, "/")), Start: hcl.Pos{Line: line}}, err == nil
}

func bodyAt(body *hclsyntax.Body, line int) *hclsyntax.Body {
	for _, block := range body.Blocks {
		if where := block.Range(); where.Start.Line <= line && line <= where.End.Line {
			return block.Body
		}
	}
	return nil
}

func outline(message hclsyntax.Expression) string {
	const mostRunes = 300
	parts := []hclsyntax.Expression{message}
	if template, ok := message.(*hclsyntax.TemplateExpr); ok {
		parts = template.Parts
	}
	var text strings.Builder
	for _, part := range parts {
		if value := source.Literal(part); value.Type() == cty.String && !value.IsNull() {
			text.WriteString(value.AsString())
		} else if len(parts) > 1 {
			text.WriteString("…")
		}
	}
	runes := []rune(strings.Join(strings.Fields(text.String()), " "))
	if len(runes) > mostRunes {
		return string(runes[:mostRunes]) + "…"
	}
	return string(runes)
}

// valueBehind returns where the value that a module's variable rejected is written, if the call only passes it on.
func (d *diagnosis) valueBehind(f *failure) *hclsyntax.Attribute {
	if !strings.HasPrefix(f.Summary, "Invalid value for") {
		return nil
	}
	for scope := range d.root.Modules() {
		for name := range scope.Module.Variables {
			if chain := passedAlong(scope, name); len(chain) > 1 && f.within(chain[0].SrcRange) {
				return chain[len(chain)-1]
			}
		}
	}
	return nil
}
