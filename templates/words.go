package templates

import (
	"fmt"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/finding"
)

// Headline sums a report up in a few words of our own.
func Headline(report *checks.Report) string {
	counts := map[string]int{}
	for _, f := range report.Findings {
		if f.Accepted != nil {
			counts["accepted finding"]++
		} else {
			counts[string(f.Severity)]++
		}
	}
	var parts []string
	for _, noun := range []string{string(finding.Error), string(finding.Warning), string(finding.Notice), "accepted finding"} {
		if counts[noun] > 0 {
			parts = append(parts, counted(counts[noun], noun))
		}
	}
	switch {
	case len(report.Problems) > 0:
		return strings.Join(append([]string{"Not fully checked"}, parts...), ", ")
	case len(parts) == 0:
		return "No findings in " + reviewed(report)
	default:
		return strings.Join(parts, ", ") + " in " + reviewed(report)
	}
}

func counted(count int, noun string) string {
	return fmt.Sprintf("%d %s", count, finding.Plural(count, noun, noun+"s"))
}

func place(at finding.Location) string {
	if at.Line == 0 {
		return at.File
	}
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}

func planName(p checks.PlanSummary) string {
	name := p.Root
	if name == "" {
		name = p.Origin
	}
	if p.Label != "" {
		name += " (" + p.Label + ")"
	}
	return name
}

// planState is empty for a plan that succeeded and covers its root.
func planState(p checks.PlanSummary) string {
	switch {
	case p.Failed:
		return "failed"
	case p.Incomplete != "":
		return "incomplete: " + p.Incomplete
	default:
		return ""
	}
}

func applyCommand(f finding.Finding) string { return "terraform apply " + strings.Join(f.Flags, " ") }

// fixCommand is what applies the finding's fix; a notice's must be asked for by name.
func fixCommand(f finding.Finding) string {
	if f.Severity == finding.Notice {
		return "steadyplan fix --rule " + f.Rule
	}
	return "steadyplan fix"
}

const reportOnlyNote = "The config sets mode: report, so nothing blocks."
