package templates

import (
	"fmt"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/finding"
)

const mostRowsInText = 10

// Palette is set for a terminal that takes colour.
type Palette bool

func (p Palette) paint(style, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

var severityStyles = map[finding.Severity]string{finding.Error: "1;31", finding.Warning: "1;33", finding.Notice: "1;36"}

// Text writes the report for a terminal.
func Text(report *checks.Report, colours Palette) string {
	var b strings.Builder
	for _, f := range report.Findings {
		b.WriteString(FindingText(f, colours) + "\n")
	}
	for _, problem := range report.Problems {
		fmt.Fprintf(&b, "%s %s\n", colours.paint(severityStyles[finding.Error], "not checked:"), Plain(problem))
	}
	for _, note := range report.Notes {
		fmt.Fprintf(&b, "note: %s\n", Plain(note))
	}
	for _, p := range report.Plans {
		fmt.Fprintf(&b, "plan %s: %d to create, %d to update, %d to delete", Printable(planName(p)), p.Create, p.Update, p.Delete)
		if state := planState(p); state != "" {
			fmt.Fprintf(&b, " (%s)", Printable(state))
		}
		b.WriteString("\n")
	}
	b.WriteString(moduleLines(report.Modules))
	b.WriteString(colours.paint("1", Headline(report)) + ".\n")
	if report.ReportOnly {
		b.WriteString(reportOnlyNote + "\n")
	}
	return b.String()
}

// FindingText writes one finding for a terminal.
func FindingText(f finding.Finding, colours Palette) string {
	var b strings.Builder
	line := func(text string) {
		if text != "" {
			b.WriteString("  " + Printable(text) + "\n")
		}
	}
	heading := []string{colours.paint(severityStyles[f.Severity], string(f.Severity)+" "+f.Rule)}
	if f.File != "" {
		heading = append(heading, "at", Printable(place(f.Location)))
	}
	if len(f.Roots) > 1 || len(f.Roots) == 1 && f.Roots[0] != "." {
		heading = append(heading, "in", Plain(finding.Names(f.Roots, mostRoots)))
	}
	b.WriteString(strings.Join(append(heading, colours.paint("2", "("+f.ID+")")), " ") + "\n")
	b.WriteString("  " + colours.paint("1", Plain(f.Summary)) + "\n")
	line(f.Detail.String())
	// A single row only repeats the summary.
	if len(f.Access) > 1 {
		for _, row := range f.Access[:min(len(f.Access), mostRowsInText)] {
			line(fmt.Sprintf("  %s: %s, %s on %s", row.Effect, row.Who, row.Role, row.On))
		}
		if hidden := len(f.Access) - mostRowsInText; hidden > 0 {
			line(fmt.Sprintf("  and %d more, which --format json lists", hidden))
		}
	}
	line(f.Advice.String())
	if len(f.Flags) > 0 {
		line("  " + applyCommand(f))
	}
	if f.Fix != nil {
		line(fmt.Sprintf("Fix: %s (%s)", f.Fix.Title, fixCommand(f)))
	}
	for _, evidence := range f.Evidence {
		line("  " + evidence.String())
	}
	return b.String()
}
