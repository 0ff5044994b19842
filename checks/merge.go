package checks

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"steadyplan/checks/config"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

func assemble(reviews []*review, head *source.Repo, settings config.Config) *Report {
	slices.SortStableFunc(reviews, func(a, b *review) int {
		return cmp.Or(strings.Compare(a.Plan.Root, b.Plan.Root), strings.Compare(a.Plan.Label, b.Plan.Label),
			strings.Compare(a.Plan.Origin, b.Plan.Origin))
	})
	report := &Report{ReportOnly: settings.Mode == config.Report, Findings: merge(reviews), Notes: notes(reviews, head)}
	for _, r := range reviews {
		report.Plans = append(report.Plans, r.summary)
		report.Problems = append(report.Problems, r.problems...)
	}
	for _, refusal := range head.LimitErrors() {
		report.Problems = append(report.Problems, finding.Textf("The source was not read in full: %s.", refusal))
	}
	slices.SortStableFunc(report.Findings, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(a.Severity.Rank(), b.Severity.Rank()), cmp.Compare(ruleOrder(a.Rule), ruleOrder(b.Rule)),
			strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), slices.Compare(a.Addresses, b.Addresses),
			strings.Compare(a.ID, b.ID))
	})
	if head != nil {
		reconcile(report.Findings, head.FS())
	}
	return report
}

// merged is one finding, and the reviews in which it came up.
type merged struct {
	finding.Finding
	// substance has an entry for each plan: what the finding destroys or takes away there.
	substance []string
}

// merge shows the same finding in many plans once.
func merge(reviews []*review) []finding.Finding {
	var all []*merged
	byKey := map[string]*merged{}
	for _, r := range reviews {
		actions := actionsByAddress(r)
		for _, f := range r.findings {
			key := digest(f.Rule, string(f.Severity), f.File, fmt.Sprint(f.Line), f.Subject,
				strings.Join(f.Addresses, "\x00"), fmt.Sprint(f.Moves))
			m := byKey[key]
			if m == nil {
				m = &merged{Finding: f}
				byKey[key] = m
				all = append(all, m)
			} else {
				m.absorb(f)
			}
			m.Roots, m.Labels = including(m.Roots, r.Plan.Root), including(m.Labels, r.Plan.Label)
			m.substance = including(m.substance, substance(f, r, actions))
		}
	}
	findings := make([]finding.Finding, len(all))
	for i, m := range all {
		m.ID = digest(m.substance...)[:16]
		findings[i] = m.Finding
	}
	return findings
}

// absorb adds what the same finding says in another plan. A fix must then serve both plans.
func (m *merged) absorb(other finding.Finding) {
	seen := map[finding.Access]bool{}
	for _, row := range m.Access {
		seen[row] = true
	}
	m.Access = slices.Clip(m.Access)
	for _, row := range other.Access {
		if !seen[row] {
			m.Access = append(m.Access, row)
		}
	}
	for _, cause := range other.Causes {
		if !slices.Contains(m.Causes, cause) {
			m.Causes = append(slices.Clip(m.Causes), cause)
		}
	}
	m.Stale = m.Stale || other.Stale
	if m.Fix == nil {
		return
	}
	edits, err := edit.Merge(m.Fix, other.Fix)
	switch {
	case other.Fix == nil:
		m.Fix, m.Advice = nil, other.Advice
	case err != nil:
		withhold(&m.Finding, "its plans need different edits to the same lines.")
	case len(edits) != len(m.Fix.Edits):
		m.Fix = &finding.Fix{Title: m.Fix.Title, Edits: edits}
	}
}

func including(sorted []string, name string) []string {
	if at, found := slices.BinarySearch(sorted, name); name != "" && !found {
		return slices.Insert(sorted, at, name)
	}
	return sorted
}

func actionsByAddress(r *review) map[string]string {
	if len(r.findings) == 0 {
		return nil
	}
	actions := make(map[string]string, len(r.Plan.Changes))
	for _, change := range r.Plan.Changes {
		var verbs strings.Builder
		for _, action := range change.Actions {
			verbs.WriteString(string(action))
		}
		actions[change.Address.String()] += verbs.String()
	}
	return actions
}

// substance is what a finding's ID covers. It has no line and no other value, so that it survives a rebase and packing.
func substance(f finding.Finding, r *review, actions map[string]string) string {
	var parts []string
	for _, address := range f.Addresses {
		parts = append(parts, address+"\x00"+actions[address])
	}
	for _, move := range f.Moves {
		parts = append(parts, move.From+"\x00"+move.To)
	}
	for _, row := range f.Access {
		parts = append(parts, row.Who+"\x00"+row.Role)
	}
	slices.Sort(parts)
	return digest(append([]string{f.Rule, r.Plan.Root, r.Plan.Label, f.Subject}, slices.Compact(parts)...)...)
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
