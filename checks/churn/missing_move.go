package churn

import (
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/rule"
)

// MissingMove reports objects that are destroyed at one address and created at another.
var MissingMove = &rule.Rule{ID: "missing-move", Severity: finding.Error, Run: findMissingMoves}

func findMissingMoves(in *rule.Input) []finding.Finding {
	var findings []finding.Finding
	for _, c := range rule.Shared(in, analyse).moves {
		f := c.finding(in)
		first := c.pairs[0]
		if len(c.pairs) == 1 {
			f.Summary = finding.Textf("%s would be destroyed and created again as %s.", code(first.Old.StateAddress()), code(first.New.Address))
			f.Detail = finding.Textf("It is the same object, but Terraform goes by address.")
		} else {
			f.Summary = finding.Textf("%d objects would be destroyed and created again in %s.", len(c.pairs), c.blockName())
			f.Detail = finding.Textf("Only their addresses change: %s.", journeys(c.pairs))
		}
		f.Detail = finding.Sentences(f.Detail, misdirection(c.pairs), dataAtStake(c.pairs))
		advice := finding.Plural(len(c.pairs), "Keep it with a %s block.", "Keep them with %s blocks.")
		f.Advice = finding.Sentences(finding.Textf(advice, finding.Code("moved")), c.withheld())
		findings = append(findings, f)
	}
	return append(findings, transferredFindings(in)...)
}

// misdirection points out a moved block that leads nowhere.
func misdirection(pairs []match.Pair) finding.Text {
	for _, pair := range pairs {
		if pair.Old.Previous != nil && pair.Old.Actions.Delete() {
			return finding.Textf("A %s block sends %s to %s, which is not declared.", finding.Code("moved"), code(*pair.Old.Previous), code(pair.Old.Address))
		}
	}
	return nil
}
