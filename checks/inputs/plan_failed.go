package inputs

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

const cannotDestroy = "Instance cannot be destroyed"

func findFailures(in *rule.Input) []finding.Finding {
	if !in.Plan.Failed {
		return nil
	}
	d := rule.Shared(in, diagnose)
	findings := make([]finding.Finding, len(d.failures))
	for i, f := range d.failures {
		findings[i] = d.describe(f)
	}
	return findings
}

func (d *diagnosis) describe(f *failure) finding.Finding {
	result := finding.Finding{
		Addresses: f.addresses, Subject: f.subject, Advice: wayOut(f),
		Summary: finding.Textf("The plan fails: %s", sentence(f.Summary)),
	}
	if len(f.addresses) > 0 {
		result.Summary = finding.Textf("The plan fails on %s: %s", finding.Names(f.addresses, mostNames), sentence(f.Summary))
	}
	detail := []finding.Text{finding.Textf("%s", sentence(f.Detail))}
	if message := d.ruleMessage(f); message != "" {
		detail = append(detail, finding.Textf("The rule says: %s", sentence(message)))
	}
	if len(f.faults) > 0 {
		fault := f.faults[0]
		detail = append(detail, finding.Textf("At %s, %s", place(fault.Site.Range), mismatch(fault)))
		result.Causes = []finding.Location{rule.At(fault.Site.Range)}
	} else if given := d.valueBehind(f); given != nil {
		detail = append(detail, finding.Textf("The value is set at %s.", place(given.SrcRange)))
		result.Causes = []finding.Location{rule.At(given.SrcRange)}
	}
	var whereabouts finding.Text
	result.Location, whereabouts = d.locate(f)
	result.Detail = finding.Sentences(append(detail, whereabouts)...)
	return result
}

func sentence(text string) string {
	if text == "" || strings.HasSuffix(text, "…") || strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}

// locate points at an error's line, or at the nearest thing in the repository and then says where the error is.
func (d *diagnosis) locate(f *failure) (finding.Location, finding.Text) {
	if f.File == "" {
		return finding.Location{}, nil
	}
	logged := code(fmt.Sprintf("%s:%d", f.File, f.Line))
	if d.root == nil {
		return finding.Location{}, finding.Textf("The error is at %s.", logged)
	}
	_, err := d.root.Repo.Read(f.path)
	if !source.IsDownloaded(f.File) && err == nil {
		return finding.Location{File: f.path, Line: f.Line, EndLine: f.EndLine}, nil
	}
	call := d.callOfDownload(f.File)
	switch {
	case call == nil:
		return finding.Location{}, finding.Textf("The error is at %s, which is not in the repository.", logged)
	case err == nil:
		return rule.At(call.Syntax.DefRange()), finding.Textf("The error is inside this call's module, at %s.", logged)
	default:
		return rule.At(call.Syntax.DefRange()), finding.Textf(
			"The error is inside this call's module, at %s. Its source is not in the repository, so no input could be held against it.", logged)
	}
}

// callOfDownload returns the repository's last call on the way to a file in Terraform's cache, whose folders are named
// for the calls that lead to them.
func (d *diagnosis) callOfDownload(file string) *source.Block {
	_, cached, _ := strings.Cut(file, ".terraform/modules/")
	key, _, _ := strings.Cut(cached, "/")
	scope := d.root.Top
	var call *source.Block
	for name := range strings.SplitSeq(key, ".") {
		if scope == nil || scope.Module.Calls[name] == nil {
			break
		}
		call, scope = scope.Module.Calls[name], scope.Child(name, plan.Key{})
	}
	return call
}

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
	for scope := range scopes(d.root) {
		for name := range scope.Module.Variables {
			if chain := passedAlong(scope, name); len(chain) > 1 && f.within(chain[0].SrcRange) {
				return chain[len(chain)-1]
			}
		}
	}
	return nil
}

// protectedDeletes recovers the one kind of error that a saved plan and its source show between them.
func protectedDeletes(in *rule.Input) []plan.Diagnostic {
	var errors []plan.Diagnostic
	for _, change := range in.Plan.Changes {
		if !change.Deletes() || change.Deposed != "" {
			continue
		}
		if block := in.Head.Block(change.Address); block != nil && preventsDestroy(block) {
			errors = append(errors, plan.Diagnostic{
				Summary: cannotDestroy, Address: change.Address.String(),
				File: fromRoot(in.Head.Dir, block.File.Path), Line: block.Range.Start.Line,
			})
		}
	}
	return errors
}

func preventsDestroy(block *source.Block) bool {
	for _, lifecycle := range block.Nested("lifecycle") {
		if setting := lifecycle.Body.Attributes["prevent_destroy"]; setting != nil && source.IsTrue(setting.Expr) {
			return true
		}
	}
	return false
}

// fromRoot returns a path that leads from the root module to a file of the repository.
func fromRoot(root, file string) string {
	if root == "." {
		return file
	}
	return strings.Repeat("../", strings.Count(root, "/")+1) + file
}

// protectedAddress returns the instance that prevent_destroy kept, which Terraform names only in the detail.
func protectedAddress(d plan.Diagnostic) (string, bool) {
	subject, _, ok := strings.Cut(strings.Replace(d.Detail, " has lifecycle.prevent", " has prevent", 1), " has prevent_destroy set")
	return strings.TrimPrefix(strings.TrimPrefix(subject, "Resource "), "instance "), ok && strings.HasPrefix(subject, "Resource ")
}
