package permissions

import "steadyplan/checks/finding"

func (a *analysis) windows() []finding.Finding {
	var findings []finding.Finding
	for _, in := range a.incidents(interrupted) {
		first := in.removals[0]
		f := a.outline(in, finding.BrieflyLost)
		f.Summary = whoLoses(f.Access, "", "for part of the apply")
		f.Detail = finding.Textf("%s is destroyed, and %s may be created only afterwards.", subject(in.removers), subject(in.rewriters))
		f.Advice = finding.Textf("If that matters, add the new grant in one apply and remove the old one in the next.")
		if first.rewriter == first.by {
			f.Detail = finding.Textf("%s is replaced, old one first.", subject(in.removers))
		}
		switch {
		case f.SavedBy != nil:
			f.Advice = finding.Textf("Keep it with a %s block.", finding.Code("moved"))
		case first.rewriter == first.by && first.by.row.CreateFirst:
			f.Advice = finding.Textf("Set %s on it.", finding.Code("create_before_destroy"))
		}
		if first.by.row.Unique && first.rewriter != first.by {
			f.Detail = finding.Sentences(f.Detail, finding.Textf("If the create runs first, it may be refused as a duplicate."))
		}
		findings = append(findings, f)
	}
	return findings
}
