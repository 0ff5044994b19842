package permissions

import (
	"slices"
	"strconv"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

// incident is the removals of one block that have one explanation.
type incident struct {
	removals            []removal
	removers, rewriters []*plan.Change
	grantEntries        []grantEntry
}

func (a *analysis) incidents(wanted outcome) []incident {
	type cause struct {
		by                      graph.Node
		doubtful, saved, itself bool
	}
	removals := slices.DeleteFunc(slices.Clone(a.removals()), func(r removal) bool { return r.outcome != wanted })
	var incidents []incident
	for _, group := range grouped(removals, func(r removal) cause {
		if a.isSaved(r.by.Change) {
			// The moves of a renamed module are one cause, whatever their blocks.
			return cause{saved: true, doubtful: r.doubtful}
		}
		return cause{by: a.graph.Node(r.by.Address), doubtful: r.doubtful, itself: r.rewriter == r.by}
	}) {
		in := incident{removals: group}
		for _, r := range group {
			in.removers, in.grantEntries = append(in.removers, r.by.Change), append(in.grantEntries, r.grantEntry)
			if r.rewriter != nil {
				in.rewriters = append(in.rewriters, r.rewriter.Change)
			}
		}
		incidents = append(incidents, in)
	}
	return incidents
}

// outline starts the finding about an incident. A grant whose block is gone is shown where it is written again.
func (a *analysis) outline(in incident, effect finding.Effect) finding.Finding {
	first := in.removals[0]
	f := finding.Finding{
		Severity: warnIf(first.doubtful), Location: a.locate(first.by.Address), SavedBy: a.savedBy(in.removers),
		Addresses: addressesOf(slices.Concat(in.removers, in.rewriters)...), Access: accessRows(in.grantEntries, effect),
	}
	if first.rewriter != nil && a.Head.Block(first.by.Address) == nil {
		f.Location = a.locate(first.rewriter.Address)
	}
	return f
}

func (a *analysis) races() []finding.Finding {
	var findings []finding.Finding
	for _, in := range a.incidents(raced) {
		first := in.removals[0]
		f := a.outline(in, finding.Lost)
		f.Summary = whoLoses(f.Access, "can", "until a second apply")
		f.Detail = finding.Textf("Destroying %s also removes what %s grants, and nothing writes it again afterwards for certain.",
			subject(in.removers), subject(in.rewriters))
		switch {
		case f.SavedBy != nil:
			f.Detail = finding.Textf("The same grant is destroyed as %s and created as %s, and the delete may run last.",
				subject(in.removers[:1]), subject(in.rewriters[:1]))
			if more := len(addressesOf(in.removers...)) - 1; more > 0 {
				f.Detail = finding.Sentences(f.Detail, finding.Textf("%d more %s address too.", more, finding.Plural(more, "changes", "change")))
			}
			f.Advice = finding.Textf("Keep it with a %s block.", finding.Code("moved"))
		case first.rewriter == first.by:
			a.explainCreateFirst(&f, in)
		default:
			f.Mend = func(f *finding.Finding) { a.forget(f, in) }
		}
		findings = append(findings, f)
	}
	return findings
}

func (a *analysis) explainCreateFirst(f *finding.Finding, in incident) {
	setting := finding.Code("create_before_destroy")
	f.Detail = finding.Textf("%s is replaced by the same grant under %s: it is written again, and then the delete removes it.",
		subject(in.removers), setting)
	f.Advice = finding.Textf("Take %s off the grant and off what depends on it, or keep the grant from being replaced.", setting)
	a.blameDependsOn(f, in.removers[0])
}

// blameDependsOn names the repository's depends_on that replaces a grant, by deferring a data source that it reads.
func (a *analysis) blameDependsOn(f *finding.Finding, change *plan.Change) bool {
	if a.Head == nil || change.Reason != "replace_because_cannot_update" {
		return false
	}
	for _, path := range change.ReplacePaths {
		if !change.After.At(path).HasUnknown() {
			return false
		}
	}
	for _, path := range change.ReplacePaths {
		for _, read := range a.Matches.Sources(change, path) {
			if !read.Address.Data || read.Reason == "read_because_config_unknown" {
				continue
			}
			for _, block := range slices.Backward(a.Head.Blocks(addrs.PathOf(read.Address))) {
				if waiting := block.Arguments["depends_on"]; waiting != nil && !block.File.ReadOnly {
					at := rule.At(waiting.SrcRange)
					f.Causes = append(f.Causes, at)
					f.Advice = finding.Textf("The %s of %s, at %s, holds back %s, which makes the grant unknown. Pass a value instead.",
						finding.Code("depends_on"), finding.Code(block.RefName()), finding.Code(at.File+":"+strconv.Itoa(at.Line)), finding.Code(read.Address.String()))
					return true
				}
			}
		}
	}
	return false
}
