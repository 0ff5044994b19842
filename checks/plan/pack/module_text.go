package pack

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/plan"
)

// source hides the secrets that are written into a module. Every line keeps its number.
func (r *redactor) source(name string, data []byte) []byte {
	if name == plan.ManifestFile {
		return manifestWithoutCredentials(data)
	}
	text := string(data)
	spans := slices.DeleteFunc(credentialsIn(text), func(s span) bool { return strings.ContainsAny(text[s.start:s.end], "${}") })
	for _, found := range assignedIn(text) {
		if value := text[found.start:found.end]; text[found.start-1] == '"' && !strings.ContainsAny(value, `{}\`) {
			spans = append(spans, found)
		}
	}
	if file, _ := hclsyntax.ParseConfig(data, name, hcl.InitialPos); file != nil && !strings.HasSuffix(name, ".json") {
		spans = append(spans, secretDefaults(file)...)
	}
	return []byte(replaceSpans(text, spans, func(secret string) string {
		return r.digest(secret) + strings.Repeat("\n", strings.Count(secret, "\n"))
	}))
}

// secretDefaults finds the strings in the defaults of variables that are sensitive or have a secret's name.
func secretDefaults(file *hcl.File) (spans []span) {
	body, _ := file.Body.(*hclsyntax.Body)
	for _, block := range body.Blocks {
		fallback := block.Body.Attributes["default"]
		if block.Type != "variable" || len(block.Labels) != 1 || fallback == nil ||
			block.Body.Attributes["sensitive"] == nil && riskOfName(block.Labels[0]) == open {
			continue
		}
		_ = hclsyntax.VisitAll(fallback.Expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if template, ok := node.(*hclsyntax.TemplateExpr); ok {
				for _, part := range template.Parts {
					if where := part.Range(); !where.Empty() {
						spans = append(spans, span{where.Start.Byte, where.End.Byte})
					}
				}
			}
			return nil
		})
	}
	return spans
}

func manifestWithoutCredentials(data []byte) []byte {
	modules := plan.ParseManifest(data)
	for i := range modules {
		modules[i].Source = withoutCredentials(modules[i].Source)
	}
	return plan.FormatManifest(modules)
}
