package inputs

import (
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/rule"
)

// droppedAttributes reports the attributes that a typed object discards since this change.
func droppedAttributes(in *rule.Run, blamed []*shape.Mismatch) []finding.Finding {
	if in.Head == nil || in.BaseRepo == nil {
		return nil
	}
	drops := shape.Drops(in.Head)
	// Positions in a list shift, so what is new is first counted by name, and only then looked for.
	name := func(drop shape.Drop) [2]string { return [2]string{drop.Variable.Name(), drop.Site.Name} }
	growth, existed := map[[2]string]int{}, map[[2]string]bool{}
	if len(drops) > 0 && in.Base != nil {
		for _, drop := range shape.Drops(in.Base) {
			growth[name(drop)]--
			existed[name(drop)] = true
		}
	}
	for _, drop := range drops {
		growth[name(drop)]++
	}
	var findings []finding.Finding
	for _, drop := range drops {
		switch {
		case len(findings) == mostMistakes:
			return findings
		case growth[name(drop)] <= 0 || existed[name(drop)] && inBase(drop.Site.Parent.Range, in):
		case slices.ContainsFunc(blamed, func(mismatch *shape.Mismatch) bool { return mismatch.Site.Holds(drop.Site) }):
		default:
			findings = append(findings, describeDrop(drop))
		}
	}
	return findings
}

// describeDrop offers no fix: a setting that begins to take effect can replace what it is set on.
func describeDrop(drop shape.Drop) finding.Finding {
	result := finding.Finding{
		Severity: finding.Warning, Location: rule.At(drop.Site.Range), Subject: siteSubject(drop.Site) + " dropped",
		Summary: finding.Textf("%s has no effect.", code(drop.Site.Path())),
		Detail: finding.Textf("The type of %s (%s) has no such attribute, and Terraform drops it without a word.",
			code("var."+drop.Variable.Name()), place(drop.Variable.Range)),
		Advice: finding.Textf("Remove it, or add it to the type."),
	}
	if drop.Site.Parent.Secret() {
		result.Summary = finding.Textf("An attribute in the sensitive %s has no effect.", code(drop.Site.Path()))
	}
	if drop.Meant != "" {
		result.Advice = finding.Textf("Did you mean %s?", code(drop.Meant))
	}
	return result
}
