package churn

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// NeedlessReplace reports objects that are replaced with the values that they have, because one is unknown in the plan.
var NeedlessReplace = &rule.Rule{ID: "needless-replace", Severity: finding.Error, Run: reportNeedless}

// needless is why an attribute is unknown although it stays the same. One of lookup and blur is set.
type needless struct {
	// path is as in ReplacePaths.
	path   string
	lookup *plan.Change
	blur   *blur
	// doubt says why the value may change after all. It is empty when it cannot.
	doubt finding.Text
}

type needlessChanges map[*plan.Change]*needless

// writtenBase is the base with the variables of its own files. The usual one takes those from -var and TF_VAR_ to be unchanged.
type writtenBase struct{ *source.Root }

func openWrittenBase(in *rule.Run) writtenBase {
	return writtenBase{in.Base.With(in.BaseRepo, source.Options{FromFiles: source.AllVariables})}
}

func findNeedless(in *rule.Run) needlessChanges {
	found, t := needlessChanges{}, rule.Shared(in, traceReplacements)
	for _, change := range in.Plan.Changes {
		if isForcedByUnknowns(change) && !t.isMoved(change) {
			if why := whyNeedless(in, change); why != nil {
				found[change] = why
			}
		}
	}
	return found
}

func isForcedByUnknowns(change *plan.Change) bool {
	return change.Creates() && change.Deletes() && len(change.ReplacePaths) > 0 &&
		(change.Reason == tfjson.ActionReasonReplaceBecauseCannotUpdate || change.Reason == tfjson.ActionReasonNone) &&
		!slices.ContainsFunc(change.ReplacePaths, func(path string) bool { return !change.After.At(path).HasUnknown() })
}

// whyNeedless returns nil unless every attribute that forces the replacement stays the same.
func whyNeedless(in *rule.Run, change *plan.Change) *needless {
	var first *needless
	for _, path := range change.ReplacePaths {
		why := rule.Shared(in, newLookups).explain(change, path)
		if why == nil {
			why = rule.Shared(in, newBlurs).explain(change, path)
		}
		switch {
		case why == nil:
			return nil
		case first == nil, first.doubt == nil && why.doubt != nil:
			first = why
		}
	}
	return first
}

func reportNeedless(in *rule.Run) []finding.Finding {
	type cause struct {
		where       finding.Location
		what, doubt string
	}
	all, t := rule.Shared(in, findNeedless), rule.Shared(in, traceReplacements)
	var findings []finding.Finding
	replaced := slices.DeleteFunc(slices.Clone(in.Plan.Changes), func(change *plan.Change) bool { return all[change] == nil })
	for _, group := range rule.Connected(replaced, func(change *plan.Change) []cause {
		why := all[change]
		if why.blur != nil {
			return []cause{{where: rule.At(why.blur.Expr.Range()), what: why.blur.name}}
		}
		return []cause{{what: t.deferralOf(why.lookup).why.String(), doubt: why.doubt.String()}}
	}) {
		findings = append(findings, t.reportNeedless(group, all))
	}
	return findings
}

func (t *trace) reportNeedless(group []*plan.Change, all needlessChanges) finding.Finding {
	first, why := group[0], all[group[0]]
	f := finding.Finding{Location: t.in.Locate(first.Address), Addresses: addressesOf(group)}
	attribute, have := finding.Code(shownPath(first, why.path)), finding.Plural(len(group), "it has", "they have")
	f.Summary = finding.Textf("%s will be replaced with the values that %s.", finding.Names(f.Addresses, 2), have)
	if why.doubt != nil {
		f.Severity = finding.Warning
		f.Summary = finding.Textf("%s will be replaced, probably with the values that %s.", finding.Names(f.Addresses, 2), have)
	}
	further, chain := t.consequences(group)
	if why.blur != nil {
		why.blur.describe(&f, attribute)
		f.Mend = func(f *finding.Finding) { unwrapBlur(f, t.in, group, why.blur) }
	} else {
		t.describeDeferral(&f, why.lookup, attribute)
		chain = slices.Insert(chain, 0, finding.Link{From: why.lookup.Address.Block().String(), To: first.Address.Block().String(), Via: string(attribute)})
	}
	if len(further) > 0 {
		f.Detail = finding.Sentences(f.Detail, finding.Textf("The replacement goes on to %s.", finding.Names(further, 3)))
	}
	f.Detail, f.Chain = finding.Sentences(f.Detail, why.doubt), chain
	return f
}

func addressesOf(changes []*plan.Change) []string {
	addresses := make([]string, len(changes))
	for i, change := range changes {
		addresses[i] = change.Address.String()
	}
	return addresses
}

// lineOf names a line in a sentence, after a space. It is empty if the line is not known.
func lineOf(at finding.Location) finding.Text {
	if at.File == "" {
		return nil
	}
	return finding.Textf(" at %s", finding.Code(finding.Textf("%s:%d", at.File, at.Line).String()))
}
