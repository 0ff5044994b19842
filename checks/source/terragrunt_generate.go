package source

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// generatedFile is the Terraform that a generate block adds to a unit.
type generatedFile struct {
	label      string
	file       *File
	overwrites bool
}

// unknownReference stands for a part of a generated file that cannot be worked out. Its value is unknown.
const unknownReference = "terraform.unknown"

// holdsSettings matches the usual names of generated files that declare no objects.
var holdsSettings = regexp.MustCompile(`provider|backend|version`)

func (c *terragruntConfig) readGenerated(unit *Unit) {
	for _, block := range c.blocks("generate") {
		label := strings.Join(block.Labels, "")
		unit.generated = slices.DeleteFunc(unit.generated, func(earlier generatedFile) bool { return earlier.label == label })
		name, contents := textOf(c.argument(block, "path")), block.Body.Attributes["contents"]
		unit.generatedNames = append(unit.generatedNames, name)
		if contents == nil || !IsConfig(name) || path.Dir(name) != "." || c.argument(block, "disable").RawEquals(cty.True) {
			continue
		}
		file, err := parseFile(path.Join(unit.Dir, name), []byte(c.generatedText(contents.Expr)))
		if err != nil {
			file = &File{Path: path.Join(unit.Dir, name), Body: &hclsyntax.Body{}, Broken: true}
		}
		if file.Broken && holdsSettings.MatchString(name) {
			continue
		}
		file.ReadOnly = true
		unit.generated = append(unit.generated, generatedFile{label, file, textOf(c.argument(block, "if_exists")) != "skip"})
	}
}

func (c *terragruntConfig) generatedText(expr hclsyntax.Expression) string {
	parts := []hclsyntax.Expression{expr}
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok {
		parts = template.Parts
	}
	var text strings.Builder
	for _, part := range parts {
		value, err := convert.Convert(c.eval(part), cty.String)
		line := text.String()[strings.LastIndexByte(text.String(), '\n')+1:]
		switch {
		case text.Len() > maxFileBytes:
			return unknownReference
		case err == nil && value.IsKnown() && !holdsAbsolutePath(value):
			text.WriteString(textOf(value))
		case strings.Count(line, `"`)%2 == 1:
			text.WriteString("${" + unknownReference + "}")
		default:
			text.WriteString(unknownReference)
		}
	}
	return text.String()
}
