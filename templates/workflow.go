package templates

import (
	"fmt"
	"strings"

	"steadyplan/checks"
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
		fmt.Fprintf(&b, "::%s %stitle=%s::%s\n", f.Severity, where, f.Rule, workflowData.Replace(fullMessage(f)))
	}
	for _, note := range report.Notes {
		fmt.Fprintf(&b, "::notice title=steadyplan::%s\n", workflowData.Replace(Plain(note)))
	}
	return b.String() + Headline(report) + ".\n"
}
