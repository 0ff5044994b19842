package churn

import (
	"slices"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
)

// NameClash reports replacements that are created first, under a name that the old object still holds.
var NameClash = &rule.Rule{ID: "name-clash", Severity: finding.Error, Run: findNameClashes}

// clash is a replacement whose new object cannot exist beside its old one.
type clash struct {
	*plan.Change
	// shared says what the two have in common, as the object of "keeps".
	shared finding.Text
	// named is set when that is a name, which another could stand in for.
	named, certain bool
}

func findNameClashes(in *rule.Run) []finding.Finding {
	var clashes []clash
	for _, change := range in.Plan.Changes {
		if !change.Actions.CreateBeforeDestroy() || rule.Shared(in, traceReplacements).isMoved(change) || meetsAny(change.Before, provider.Abandoning()...) {
			continue
		}
		if c, found := clashOf(in, change); found {
			clashes = append(clashes, c)
		}
	}
	type cause struct {
		block   graph.Node
		certain bool
	}
	var findings []finding.Finding
	for _, group := range rule.Connected(clashes, func(c clash) []cause { return []cause{{in.Graph().Node(c.Address), c.certain}} }) {
		findings = append(findings, reportClash(in, group))
	}
	return findings
}

func clashOf(in *rule.Run, change *plan.Change) (clash, bool) {
	if unique, listed := provider.UniqueNameOf(change.Address.Type); listed {
		old, name := change.Before.At(unique.Name), change.After.At(unique.Name)
		stays, sure := staysIn(in, change, unique.Scope)
		shared := finding.Textf("its %s", finding.Code(unique.Name[strings.LastIndexByte(unique.Name, '.')+1:]))
		if provider.IsIdentity(change.Address.Type, unique.Name) && !name.IsSensitive() && !old.IsSensitive() {
			shared = finding.Textf("the name %s", finding.Code(name.Shown()))
		}
		return clash{change, shared, true, sure && unique.Source != ""}, stays && name.Shown() != "" && isSameText(unique.Name, old, name)
	}
	for _, only := range provider.SingletonsOf(change.Address.Type) {
		if only.Inline == "" && (!only.Part || only.PartKey != "") && (len(only.Parent) == 0 || change.Before.At(only.Parent[0]).Shown() != "") {
			stays, sure := staysIn(in, change, slices.Concat(only.Parent, strings.Fields(only.PartKey), []string{"region"}))
			return clash{change, finding.Textf("its place as %s", only.What), false, sure && only.Source != ""}, stays
		}
	}
	return clash{}, false
}

// staysIn reports whether a replacement keeps the values at some paths, and whether that is sure.
func staysIn(in *rule.Run, change *plan.Change, paths []string) (stays, sure bool) {
	sure = true
	for _, path := range paths {
		switch is := change.After.At(path); {
		case !is.IsUnknown():
			if !isSameText(path, change.Before.At(path), is) {
				return false, false
			}
		case isConfigured(in, change.Address, path):
			// It comes from a new parent. One that keeps its name is created first as well, and clashes itself.
			return false, false
		default:
			// The provider fills it in as it did before, unless it was written out then.
			sure = sure && len(in.Base.TermsAt(change.StateAddress(), path)) == 0
		}
	}
	return true, sure
}

func isSameText(path string, a, b plan.Value) bool {
	was, _ := a.Scalar()
	is, _ := b.Scalar()
	return !a.IsUnknown() && !b.IsUnknown() && provider.Same(path, was, is)
}

// isConfigured reports whether an instance's block gives a value at a path. With neither source nor configuration, it may.
func isConfigured(in *rule.Run, address addrs.Address, path string) bool {
	if in.Head.Block(address) != nil {
		for _, term := range in.Head.TermsAt(address, path) {
			if !term.Value().IsNull() {
				return true
			}
		}
		return false
	}
	top, _, _ := strings.Cut(path, ".")
	config := in.Graph().Node(address).Config()
	return config == nil || config.Expressions[top] != nil
}

func reportClash(in *rule.Run, group []clash) finding.Finding {
	first, setting := group[0], finding.Code("create_before_destroy")
	f := finding.Finding{Location: in.Locate(first.Address)}
	for _, c := range group {
		f.Addresses = append(f.Addresses, c.Address.String())
	}
	f.Summary = finding.Textf("%s is created again before the old object is destroyed, and keeps %s.", code(first.Address), first.shared)
	if len(group) > 1 {
		f.Summary = finding.Textf("%s are created again before the old objects are destroyed, and each clashes with its own.", finding.Names(f.Addresses, 2))
	}
	f.Detail = finding.Textf("There can be only one, so the apply fails, or else the delete removes what was just written.")
	if !first.certain {
		f.Severity = finding.Warning
		f.Detail = finding.Textf("If there can be only one, the apply fails, or else the delete removes what was just written.")
	}
	node := in.Graph().Node(first.Address)
	why := finding.Textf("It has %s, or inherits it from something that depends on it.", setting)
	f.Advice = finding.Textf("Take %s off it and off what depends on it", setting)
	if from, found := in.Graph().CreatesFirstFor(node); found {
		var where finding.Text
		if block := from.Block(); !block.File.ReadOnly {
			f.Causes = []finding.Location{rule.At(block.Lifecycle(string(setting)).SrcRange)}
			where = lineOf(f.Causes[0])
		}
		why = finding.Textf("It has %s%s.", setting, where)
		if from != node {
			why = finding.Textf("%s depends on it and passes on its own %s%s.", finding.Code(from.String()), setting, where)
		}
		if f.Advice = finding.Textf("Take that setting off"); from.Block().File.ReadOnly {
			f.Advice = finding.Textf("That setting is in a downloaded module. Undo the change")
		}
	}
	f.Detail = finding.Sentences(f.Detail, why, rule.Shared(in, traceReplacements).explain(first.Change))
	if first.named {
		f.Advice = finding.Textf("%s, or give the new object another name.", f.Advice)
	} else {
		f.Advice = finding.Textf("%s, or keep the object from being replaced.", f.Advice)
	}
	return f
}
