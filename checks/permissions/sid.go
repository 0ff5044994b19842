package permissions

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// statement is where one statement of an AWS policy is written.
type statement struct {
	file  *source.File
	whole hcl.Range
	// sid is nil if it has none. A new one, named sidName, goes before first.
	sid     hclsyntax.Expression
	sidName string
	first   hcl.Range
	// principals are the expressions that say whom it is about.
	principals []hclsyntax.Expression
}

// nameInSid mends a policy that is a part of a resource which must not be replaced, such as a role's trust policy.
// With the principal's unique id in a Sid, the policy really changes whenever the principal is re-created.
func (m *fixer) nameInSid(r lossGroup) *proposal {
	reference, lasting := m.reference(r)
	argument := r.grant.Arguments[r.first.objectRef.From]
	if !lasting || argument == nil {
		return nil
	}
	address := r.first.grant.Address
	scope := m.Head.Scope(address.Module)
	statements := objectStatements(r.grant.File, argument.Expr)
	if !strings.Contains(reference, "[each.") && !strings.Contains(reference, "[count.") {
		statements = append(statements, m.statementsBehind(r, scope, argument.Expr)...)
	}
	for _, s := range statements {
		if !slices.ContainsFunc(s.principals, func(principal hclsyntax.Expression) bool {
			return stringsOf(decoded(plainValue(m.foreseen(), address, principal)))[r.first.entries[0].who.text]
		}) {
			continue
		}
		id := reference + ".unique_id"
		naming, ok := s.naming(id)
		if !ok || !m.claim(map[string]string{s.whole.String(): id}) {
			return nil
		}
		return &proposal{
			title: "Write the policy again when " + r.object.Name() + " is re-created", edits: []finding.Edit{naming}, rewritten: s.whole,
			present: strings.Contains(s.file.Text(s.whole), id),
			advice:  finding.Textf("Put %s into the statement's %s, so that the policy really changes.", finding.Code(id), finding.Code("Sid")),
		}
	}
	return nil
}

func (s statement) naming(id string) (finding.Edit, bool) {
	if s.sid == nil {
		at, setting := s.first.Start.Byte, s.sidName+` = "Trusts${`+id+`}"`
		if s.first.Start.Line > s.whole.Start.Line {
			start := s.file.LineStart(at)
			return edit.Insert(s.file, start, string(s.file.Bytes[start:at])+setting+"\n"), strings.TrimSpace(string(s.file.Bytes[start:at])) == ""
		}
		return edit.Insert(s.file, at, setting+", "), s.sidName == "Sid"
	}
	_, isText := s.sid.(*hclsyntax.TemplateExpr)
	return edit.Insert(s.file, s.sid.Range().End.Byte-1, "${"+id+"}"), isText && strings.HasSuffix(s.file.Text(s.sid.Range()), `"`)
}

// statementsBehind finds the statements in the locals and policy builders of one module that an expression uses.
func (m *fixer) statementsBehind(r lossGroup, scope *source.Scope, expr hclsyntax.Expression) []statement {
	var statements []statement
	for _, step := range scope.Follow(expr) {
		if step.Scope != scope || step.Kind != source.LocalStep && step.Kind != source.ResourceStep || step.Range.Filename == "" {
			continue
		}
		name := step.Name
		if step.Kind == source.LocalStep {
			name = "local." + name
		}
		circular, _ := m.graph.DependsOn(m.graph.Node(r.first.successor.Address), graph.Node{Module: m.graph.Module(scope.Path), Name: name})
		switch block := m.blockAround(step.Range.Filename, step.Range.Start.Byte+1); {
		case circular || block == nil || !block.Editable():
		case step.Kind == source.LocalStep:
			statements = append(statements, objectStatements(block.File, step.Definition.Expr)...)
		case provider.IsPolicyBuilder(block.Syntax.Labels[0]) && block.Repetition() == nil:
			statements = append(statements, blockStatements(block)...)
		}
	}
	return statements
}

func objectStatements(file *source.File, expr hclsyntax.Expression) []statement {
	var statements []statement
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		object, ok := n.(*hclsyntax.ObjectConsExpr)
		if !ok || len(object.Items) == 0 {
			return nil
		}
		s := statement{file: file, whole: object.Range(), sidName: "Sid", first: object.Items[0].KeyExpr.Range()}
		for _, item := range object.Items {
			switch strings.Trim(file.Text(item.KeyExpr.Range()), `"`) {
			case "Sid":
				s.sid = item.ValueExpr
			case "Principal":
				s.principals = append(s.principals, item.ValueExpr)
			}
		}
		statements = append(statements, s)
		return nil
	})
	return statements
}

func blockStatements(builder *source.Block) []statement {
	var statements []statement
	for _, block := range builder.Nested("statement") {
		s := statement{file: builder.File, whole: block.Range(), sidName: "sid", first: block.CloseBraceRange}
		earliest := func(candidate hcl.Range) {
			if candidate.Start.Byte < s.first.Start.Byte {
				s.first = candidate
			}
		}
		for name, attribute := range block.Body.Attributes {
			if earliest(attribute.SrcRange); name == "sid" {
				s.sid = attribute.Expr
			}
		}
		for _, nested := range block.Body.Blocks {
			if earliest(nested.Range()); nested.Type == "principals" && nested.Body.Attributes["identifiers"] != nil {
				s.principals = append(s.principals, nested.Body.Attributes["identifiers"].Expr)
			}
		}
		statements = append(statements, s)
	}
	return statements
}
