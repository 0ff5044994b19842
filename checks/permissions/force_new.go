package permissions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
)

const idsPurpose = "The ids of principals. An id is unknown during a replacement, so a grant which uses it is re-created too."

// throughForceNewArgument re-creates a binding or policy with a principal that no trigger can name. An unknown principal would only
// update it, so the id goes, cut to no characters, into an argument that replaces it.
func (m *fixer) throughForceNewArgument(r lossGroup) *proposal {
	objectRef, address, forceNew := r.first.objectRef, r.first.grant.Address, r.first.grant.row.ForceNewArgument
	argument, principals := r.grant.Arguments[forceNew], r.grant.Arguments[objectRef.From]
	if !objectRef.Principal || argument == nil || principals == nil || m.Head.Block(address).Ignores(forceNew) {
		return nil
	}
	if m.isCarried(r, argument) {
		return &proposal{present: true}
	}
	way := m.lead(r, "principal_ids", idsPurpose, func(object string) string {
		if objectRef.Prefix == "" {
			return fmt.Sprintf("{ (%s.%s) = %[1]s.id }", object, objectRef.Name)
		}
		return fmt.Sprintf(`{ "%s${%s.%s}" = %[2]s.id }`, objectRef.Prefix, object, cmp.Or(objectRef.FullName, objectRef.Name))
	})
	if way == nil {
		return nil
	}
	var lists []string
	if !way.merged {
		lists = append(lists, "values("+way.value+")")
	}
	// Older versions make try unknown as soon as any value in the map is.
	if r.first.grant.row.Document == "" && m.Plan.AtLeast(1, 7) {
		lists = append(lists, fmt.Sprintf(`[for member in %s : try(%s[member], "")]`, r.grant.File.Text(principals.Expr.Range()), way.value))
	}
	comment := edit.Insert(r.grant.File, r.grant.File.LineStart(argument.SrcRange.Start.Byte),
		"  # The substr adds no text, but is unknown while a principal is replaced, which re-creates this grant too.\n")
	for _, ids := range lists {
		text := fmt.Sprintf(`"%s${substr(join("", %s), 0, 0)}"`, asTemplate(r, argument.Expr), ids)
		edits := append(slices.Clip(way.edits), comment, edit.Replace(argument.Expr.Range(), text))
		way.claims[argument.SrcRange.String()] = text
		if m.works(r, edits) && m.claim(way.claims) {
			return &proposal{
				title: r.title(), edits: edits,
				advice: finding.Textf("No trigger can name %s from here, so make the grant's %s depend on its %s.",
					finding.Code(r.object.Name()), finding.Code(forceNew), finding.Code("id")),
			}
		}
	}
	return nil
}

// asTemplate returns an expression as it is written between quotes.
func asTemplate(r lossGroup, expr hclsyntax.Expression) string {
	text := r.grant.File.Text(expr.Range())
	if _, template := expr.(*hclsyntax.TemplateExpr); template && text[0] == '"' && !strings.HasSuffix(text, `$"`) {
		return text[1 : len(text)-1]
	}
	return "${" + text + "}"
}
