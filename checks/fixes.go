package checks

import (
	"cmp"
	"slices"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/verify"
)

// shareMoveFixes gives a finding that moves would prevent the fix of the findings that make those moves.
func (r *checked) shareMoveFixes() {
	fixOf := map[string]*finding.Fix{}
	for _, f := range r.Findings {
		for _, move := range f.Moves {
			if f.Fix != nil {
				fixOf[move.From] = f.Fix
			}
		}
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		var fixes []*finding.Fix
		seen := map[*finding.Fix]bool{}
		for _, address := range f.SavedBy {
			if fix := fixOf[address]; !seen[fix] {
				seen[fix], fixes = true, append(fixes, fix)
			}
		}
		switch {
		case f.Fix != nil || len(fixes) == 0 || seen[nil]:
		case len(fixes) == 1:
			f.Fix = fixes[0]
		default:
			f.Fix, _ = verify.Join(r.Review, "Keep the objects with moved blocks", fixes) // The findings of the moves say what is wrong.
		}
	}
}

// reconcile makes sure that all of the report's fixes apply together, and writes their patches.
func reconcile(review *rule.Review, findings []finding.Finding) {
	var fixable []*finding.Finding
	for i := range findings {
		if findings[i].Fix != nil {
			fixable = append(fixable, &findings[i])
		}
	}
	slices.SortStableFunc(fixable, func(a, b *finding.Finding) int {
		return cmp.Or(cmp.Compare(a.Severity.Rank(), b.Severity.Rank()), cmp.Compare(ruleOrder(a.Rule), ruleOrder(b.Rule)))
	})
	var fixes []*finding.Fix
	seen := map[*finding.Fix]bool{}
	for _, f := range fixable {
		if !seen[f.Fix] {
			seen[f.Fix], fixes = true, append(fixes, f.Fix)
		}
	}
	refused, patcher := verify.Together(review, fixes), edit.NewPatcher(review.HeadRepo.FS())
	for _, fix := range fixes {
		if refused[fix] == nil {
			fix.Patch, refused[fix] = patcher.Diff(fix)
		}
	}
	for _, f := range fixable {
		if err := refused[f.Fix]; err != nil {
			f.Withhold(err)
		}
	}
}
