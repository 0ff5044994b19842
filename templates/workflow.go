package templates

import (
	"fmt"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/finding"
)

var (
	workflowData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	workflowProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Workflow writes the report as GitHub Actions workflow commands, which become annotations.
func Workflow(report *checks.Report) string {
	var b strings.Builder
	for _, problem := range report.Problems {
		fmt.Fprintf(&b, "::error title=Not checked::%s\n", workflowData.Replace(Plain(problem)))
	}
	for _, f := range report.Findings {
		where := ""
		if f.File != "" {
			where = fmt.Sprintf("file=%s,line=%d,", workflowProperty.Replace(Printable(f.File)), max(1, f.Line))
		}
		level, title := f.Severity, f.Rule
		if f.Accepted != nil {
			level, title = finding.Notice, f.Rule+" (accepted)"
		}
		fmt.Fprintf(&b, "::%s %stitle=%s::%s\n", level, where, title, workflowData.Replace(FullMessage(f)))
	}
	for _, note := range report.Notes {
		fmt.Fprintf(&b, "::notice title=steadyplan::%s\n", workflowData.Replace(Plain(note)))
	}
	return b.String() + Headline(report) + ".\n"
}
