package churn

import (
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// SingletonConflict reports two resources that manage what the cloud keeps once.
var SingletonConflict = &rule.Rule{ID: "singleton-conflict", Severity: finding.Error, Run: findSingletonConflicts}

// conflict is an owner and the one that it overwrites, or is overwritten by.
type conflict struct {
	later, earlier *owner
	// doubt says why the conflict does not block.
	doubt finding.Text
}

func findSingletonConflicts(in *rule.Run) []finding.Finding {
	var conflicts []conflict
	for _, rivals := range rule.Connected(ownersIn(in), func(o *owner) []string { return []string{o.key} }) {
		conflicts = append(conflicts, conflictsAmong(in, rivals)...)
	}
	type cause struct {
		later, earlier graph.Node
		what, doubt    string
	}
	var findings []finding.Finding
	for _, group := range rule.Connected(conflicts, func(c conflict) []cause {
		return []cause{{in.Graph().Node(c.later.Address), in.Graph().Node(c.earlier.Address), c.later.What, c.doubt.String()}}
	}) {
		findings = append(findings, reportConflict(in, group))
	}
	return findings
}

// conflictsAmong sets each owner of one thing against the oldest that owns all of it, or else the same entry.
func conflictsAmong(in *rule.Run, rivals []*owner) []conflict {
	rivals = slices.Concat(
		slices.DeleteFunc(slices.Clone(rivals), func(o *owner) bool { return o.isNew }),
		slices.DeleteFunc(slices.Clone(rivals), func(o *owner) bool { return !o.isNew }))
	whole := slices.IndexFunc(rivals, func(o *owner) bool { return !o.Part })
	var conflicts []conflict
	entries := map[string]int{}
	for i, o := range rivals {
		against := whole
		if entry, known := o.After.Attr(o.PartKey).Scalar(); whole < 0 && known {
			if _, taken := entries[entry]; !taken {
				entries[entry] = i
			}
			against = entries[entry]
		}
		if against < 0 || against == i {
			continue
		}
		c := conflict{later: rivals[max(i, against)], earlier: rivals[min(i, against)]}
		if c.later.isNew || !c.later.Actions.NoOp() || !c.earlier.Actions.NoOp() {
			c.doubt = c.findDoubt(in)
			conflicts = append(conflicts, c)
		}
	}
	return conflicts
}

func (c conflict) findDoubt(in *rule.Run) finding.Text {
	switch {
	case !c.later.isNew:
		return finding.Textf("Both were there before this change.")
	case c.later.doubt != nil:
		return c.later.doubt
	case c.earlier.doubt != nil:
		return c.earlier.doubt
	case c.later.Source == "" || c.earlier.Source == "":
		return finding.Textf("That there is only one has not been checked for this type.")
	case !c.later.Refused && c.later.Address.Type == c.earlier.Address.Type && !c.disagree(in):
		return finding.Textf("They agree for now, but destroying either takes it from both.")
	default:
		return nil
	}
}

// disagree reports whether two owners of one type write different things.
func (c conflict) disagree(in *rule.Run) bool {
	a, b, pending := c.later, c.earlier, rule.Shared(in, openPendingValues).first
	return slices.ContainsFunc(slices.Concat(a.After.Names(), b.After.Names()), func(name string) bool {
		one, other := a.After.Attr(name), b.After.Attr(name)
		if slices.Contains(a.Parent, name) || name == "timeouts" || !isConfigured(in, a.Address, name) && !isConfigured(in, b.Address, name) {
			return false
		}
		if knownToDiffer(name, one, other) {
			return true
		}
		// What is unknown may still come from different objects.
		return (one.HasUnknown() || other.HasUnknown()) &&
			!slices.EqualFunc(pending.TermsAt(a.Address, name), pending.TermsAt(b.Address, name), func(x, y source.Term) bool {
				return source.Compare(x.Value(), y.Value()) != source.Different
			})
	})
}

// knownToDiffer takes all that is empty for the same, since providers store an unset argument in any of those ways.
func knownToDiffer(name string, a, b plan.Value) bool {
	isEmpty := func(v plan.Value) bool { return slices.Contains([]string{"", "0", "false"}, v.Shown()) }
	switch {
	case a.IsUnknown() || b.IsUnknown():
		return false
	case a.IsList() || b.IsList():
		return !slices.EqualFunc(a.Elements(), b.Elements(), func(x, y plan.Value) bool { return !knownToDiffer(name, x, y) })
	case a.IsObject() || b.IsObject():
		return slices.ContainsFunc(slices.Concat(a.Names(), b.Names()), func(inner string) bool { return knownToDiffer(inner, a.Attr(inner), b.Attr(inner)) })
	default:
		return !isSameText(name, a, b) && (!isEmpty(a) || !isEmpty(b))
	}
}

func reportConflict(in *rule.Run, group []conflict) finding.Finding {
	c := group[0]
	f := finding.Finding{Location: in.Locate(c.later.Address), Subject: c.later.What}
	if other := in.Locate(c.earlier.Address); other.File != "" && other != f.Location {
		f.Causes = []finding.Location{other}
	}
	seen := map[*owner]bool{}
	for _, each := range group {
		for _, o := range []*owner{each.later, each.earlier} {
			if !seen[o] {
				seen[o], f.Addresses = true, append(f.Addresses, o.Address.String())
			}
		}
	}
	f.Summary = finding.Textf("%s and %s both manage %s.", c.later.title(), c.earlier.title(), c.later.What)
	whole, part := c.later, c.earlier
	if whole.Part {
		whole, part = part, whole
	}
	f.Advice = finding.Textf("Put it all in one of them.")
	switch {
	case part.Part && !whole.Part:
		f.Detail = finding.Textf("%s owns the whole list, so each time that it is applied it removes what the other adds.", code(whole.Address))
		f.Advice = finding.Textf("Put the entry in that list, or give every entry a resource of its own.")
	case whole.Refused && part.Refused:
		f.Detail = finding.Textf("There can be only one, so the second create fails.")
	default:
		f.Detail = finding.Textf("The cloud keeps only one, so whichever is applied last silently replaces what the other wrote.")
	}
	if len(group) > 1 {
		f.Detail = finding.Sentences(f.Detail, finding.Textf("The same goes for %d more %s.", len(group)-1, finding.Plural(len(group)-1, "pair", "pairs")))
	}
	if f.Detail = finding.Sentences(f.Detail, c.doubt); c.doubt != nil {
		f.Severity = finding.Warning
	}
	if !c.later.isNew {
		f.Advice = finding.Sentences(f.Advice, finding.Textf("Drop the other from the state without destroying it, since its delete would undo both."))
	}
	return f
}
