package inputs

import (
	"fmt"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

func findFailures(in *rule.Run) []finding.Finding {
	if !in.Plan.Failed {
		return nil
	}
	d := rule.Shared(in, diagnose)
	var findings []finding.Finding
	var stranded []*failure
	for _, f := range d.failures {
		if _, _, ok := f.stranded(); ok {
			stranded = append(stranded, f)
			continue
		}
		result := d.describe(f)
		if len(findings) < mostMistakes {
			result.Causes = append(result.Causes, d.changesBehind(f, in)...)
			d.blameCaller(f, in, &result)
		}
		findings = append(findings, result)
	}
	if len(stranded) > 0 {
		findings = append(findings, describeStranded(in, stranded))
	}
	return findings
}

func (d *diagnosis) describe(f *failure) finding.Finding {
	result := finding.Finding{Addresses: f.addresses, Subject: f.subject, Summary: headline(f), Advice: wayOut(f)}
	detail := []finding.Text{finding.Textf("%s", f.Detail)}
	if message := d.ruleMessage(f); message != "" {
		detail = append(detail, finding.Textf("The rule says: %s", sentence(message)))
	} else if f.Message != "" {
		detail = append(detail, quoteMessage(f.Message))
	}
	if whole := f.Detail != "" || len(detail) > 1 && !strings.Contains(f.Message, "…"); !whole && result.Advice == nil {
		result.Advice = finding.Textf("The workflow's log has the full error, which may quote secrets and is not repeated here.")
	}
	if len(f.mismatches) > 0 {
		mismatch := f.mismatches[0]
		detail = append(detail, finding.Textf("At %s, %s", place(mismatch.Site.Range), describeMismatch(mismatch)))
		result.Causes = []finding.Location{rule.At(mismatch.Site.Range)}
	} else if given := d.valueBehind(f); given != nil {
		detail = append(detail, finding.Textf("The value is set at %s.", place(given.SrcRange)))
		result.Causes = []finding.Location{rule.At(given.SrcRange)}
	}
	var whereabouts finding.Text
	result.Location, whereabouts = d.locate(f)
	result.Detail = finding.Sentences(append(detail, whereabouts)...)
	return result
}

func headline(f *failure) finding.Text {
	subject := finding.Textf("The plan fails")
	if len(f.addresses) > 0 {
		subject = finding.Textf("The plan fails on %s", finding.Names(f.addresses, mostNames))
	}
	if f.Summary == "…" || f.Message != "" && strings.HasSuffix(f.Summary, "…") && strings.HasPrefix(f.Message, strings.TrimSuffix(f.Summary, " …")) {
		return finding.Textf("%s.", subject)
	}
	return finding.Textf("%s: %s", subject, sentence(f.Summary))
}

func quoteMessage(message string) finding.Text {
	var sentences []finding.Text
	for line := range strings.SplitSeq(message, "\n") {
		sentences = append(sentences, withCode(sentence(line)))
	}
	return finding.Textf("The error says: %s", finding.Sentences(sentences...))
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
		call, scope = scope.Module.Calls[name], scope.Child(name, addrs.Key{})
	}
	return call
}
