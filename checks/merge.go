package checks

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"steadyplan/checks/churn"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/verify"
)

func assemble(review *rule.Review, runs []*checked, settings config.Config) *Report {
	head := review.HeadRepo
	report := &Report{ReportOnly: settings.Mode == config.Report, Findings: merge(review, runs), Notes: notes(runs, head)}
	for _, r := range runs {
		r.guard("the list of destroyed objects", func() { r.summary.Destroys = churn.Destroys(r.Run) })
		r.summary.Flags, r.summary.Tool = r.flags(), r.tool()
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
		reconcile(review, report.Findings)
	}
	return report
}

// flags returns the flags of all of a plan's findings.
func (r *checked) flags() []string {
	var flags []string
	for _, f := range r.Findings {
		flags = append(flags, f.Flags...)
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

func (r *checked) tool() string {
	switch {
	case r.Head != nil && r.Head.Unit != nil:
		return "terragrunt"
	case r.Plan.OpenTofu:
		return "tofu"
	default:
		return "terraform"
	}
}

// merged is one finding, and the runs in which it came up.
type merged struct {
	finding.Finding
	// substance has an entry for each plan: what the finding destroys or takes away there.
	substance []string
	// wordedFor is the plan whose words the finding has, and varies is set when another plan's differ.
	wordedFor string
	varies    bool
}

// merge shows the same finding in many plans once.
func merge(review *rule.Review, runs []*checked) []finding.Finding {
	var all []*merged
	byKey := map[string]*merged{}
	for _, r := range runs {
		actions := actionsByAddress(r)
		for _, f := range r.Findings {
			key := digest(f.Rule, string(f.Severity), f.File, fmt.Sprint(f.Line), f.Subject,
				strings.Join(f.Addresses, "\x00"), fmt.Sprint(f.Moves))
			m := byKey[key]
			if m == nil {
				m = &merged{Finding: f, wordedFor: r.summary.Name()}
				m.Tool = r.tool()
				byKey[key] = m
				all = append(all, m)
			} else {
				m.absorb(review, f)
			}
			m.Roots, m.Labels = including(m.Roots, r.Plan.Root), including(m.Labels, r.label)
			m.Plans = including(m.Plans, r.summary.Name())
			m.substance = including(m.substance, substance(f, r, actions))
		}
	}
	findings := make([]finding.Finding, len(all))
	for i, m := range all {
		m.ID = digest(m.substance...)[:16]
		if m.varies && len(m.Plans) > 1 {
			m.Detail = finding.Sentences(m.Detail, finding.Textf("These details are those of %s.", finding.Code(m.wordedFor)))
		}
		findings[i] = m.Finding
	}
	return findings
}

// absorb adds what the same finding says in another plan. A fix must then serve both plans.
func (m *merged) absorb(review *rule.Review, other finding.Finding) {
	m.varies = m.varies || !slices.Equal(m.Summary, other.Summary) || !slices.Equal(m.Detail, other.Detail) || !slices.Equal(m.Flags, other.Flags)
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
	switch {
	case m.Fix == nil || m.Fix == other.Fix:
	case other.Fix == nil:
		m.Fix, m.Advice, m.Withheld = nil, other.Advice, other.Withheld
	default:
		var err error
		if m.Fix, err = verify.Join(review, m.Fix.Title, []*finding.Fix{m.Fix, other.Fix}); err != nil {
			m.Withhold(errors.New("its plans need edits that do not fit together"))
		}
	}
}

func including(sorted []string, name string) []string {
	if at, found := slices.BinarySearch(sorted, name); name != "" && !found {
		return slices.Insert(sorted, at, name)
	}
	return sorted
}

func actionsByAddress(r *checked) map[string]string {
	if len(r.Findings) == 0 {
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
func substance(f finding.Finding, r *checked, actions map[string]string) string {
	var parts []string
	for _, address := range f.Addresses {
		if !f.AddressesOutsideID {
			parts = append(parts, address+"\x00"+actions[address])
		}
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
