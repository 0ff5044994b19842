package templates

import (
	"cmp"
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
	switch destroyed, _ := report.Destroyed(); {
	case len(report.Problems) > 0:
		return strings.Join(append([]string{"Not fully checked"}, parts...), ", ")
	case len(parts) == 0 && destroyed > 0:
		return fmt.Sprintf("No findings in %s, %s destroyed", reviewed(report), counted(destroyed, "object"))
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

// plansOf names a finding's plans, unless it has only that of the top folder or of an unknown root.
func plansOf(f finding.Finding) finding.Text {
	if len(f.Plans) < 2 && len(f.Labels) == 0 && (len(f.Roots) == 0 || f.Roots[0] == ".") {
		return nil
	}
	return finding.Names(f.Plans, mostRoots)
}

func acceptance(f finding.Finding) finding.Text {
	if f.Accepted.By == "" {
		return finding.Textf("Accepted with %s.", finding.Code("--accept"))
	}
	return finding.Textf("Accepted by %s: %s", finding.Code(f.Accepted.By), Truncate(f.Accepted.Reason, mostSentenceBytes))
}

// echoes remembers what the earlier findings of a group have said, so that the later ones need not repeat it.
type echoes struct {
	texts map[string]bool
	fixes map[*finding.Fix]bool
}

func newEchoes() echoes { return echoes{map[string]bool{}, map[*finding.Fix]bool{}} }

// without returns the finding less the detail and advice that were given already.
func (e echoes) without(f finding.Finding) finding.Finding {
	for _, text := range []*finding.Text{&f.Detail, &f.Advice} {
		if words := text.String(); e.texts[words] {
			*text = nil
		} else {
			e.texts[words] = true
		}
	}
	if e.fixes[f.Fix] {
		f.Advice = nil
	}
	e.fixes[f.Fix] = f.Fix != nil
	return f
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

// planCommand gives the flags to plan, since apply ignores them beside a saved plan.
func planCommand(tool string, flags []string) string {
	return cmp.Or(tool, "terraform") + " plan " + strings.Join(flags, " ")
}

// fixCommand is what applies the finding's fix; a notice's must be asked for by name.
func fixCommand(f finding.Finding) string {
	if f.Severity == finding.Notice {
		return "steadyplan fix --rule " + f.Rule
	}
	return "steadyplan fix"
}

const reportOnlyNote = "The config sets mode: report, so nothing blocks."

const sameCause = "With the same cause or fix:"

// indented moves every line that is not empty to the right.
func indented(text, by string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			b.WriteString(by)
		}
		b.WriteString(line)
	}
	return b.String()
}
