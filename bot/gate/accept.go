package gate

import (
	"slices"

	"steadyplan/bot/marker"
	"steadyplan/checks"
	"steadyplan/checks/finding"
)

// Acceptable reports whether a writer may clear the finding. A failed plan is a fact, not an opinion.
func Acceptable(f finding.Finding) bool {
	return !f.ReportsFailure()
}

// Accept returns the report with the accepted findings marked. On a pull request only a finding's ID counts.
// A merge group plans several pull requests together, which can split or join their findings, so there a finding
// is also cleared when each of its addresses was accepted under its rule, in each of its roots.
func Accept(report *checks.Report, records []marker.Acceptance, mergeGroup bool) *checks.Report {
	marked := *report
	marked.Findings = slices.Clone(report.Findings)
	for i := range marked.Findings {
		f := &marked.Findings[i]
		at := slices.IndexFunc(records, func(record marker.Acceptance) bool { return record.Finding == f.ID })
		if at < 0 && mergeGroup {
			at = coveredBy(*f, records)
		}
		if at >= 0 && Acceptable(*f) {
			f.Accepted = &finding.Acceptance{By: records[at].By, Reason: records[at].Reason}
		}
	}
	return &marked
}

// coveredBy returns one of the records that together cover the finding, or -1.
func coveredBy(f finding.Finding, records []marker.Acceptance) int {
	one := -1
	for _, root := range f.Roots {
		for _, label := range orUnnamed(f.Labels) {
			accepted := map[string]int{}
			for i, record := range records {
				if record.Rule == f.Rule && slices.Contains(record.Roots, root) && slices.Contains(orUnnamed(record.Labels), label) {
					for _, address := range record.Addresses {
						accepted[address] = i
					}
				}
			}
			for _, address := range f.Addresses {
				var ok bool
				if one, ok = accepted[address]; !ok {
					return -1
				}
			}
		}
	}
	return one
}

func orUnnamed(labels []string) []string {
	if len(labels) == 0 {
		return []string{""}
	}
	return labels
}
