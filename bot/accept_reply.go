package bot

import (
	"fmt"

	"steadyplan/bot/marker"
	"steadyplan/checks/finding"
	"steadyplan/templates"
)

// With these, a reply stays within the size of a comment.
const (
	mostAccepted    = 400
	mostMarkBytes   = 40_000
	mostDetailBytes = 20_000
	mostNameBytes   = 300
	mostNames       = 10
)

// acceptanceReply records as many of the findings as one comment can hold.
func acceptanceReply(findings []finding.Finding, by, reason string, planFailed bool) (marker.Comment, string) {
	left := max(0, len(findings)-mostAccepted)
	findings = findings[:len(findings)-left]
	headline := finding.Textf("%d findings were accepted by %s: %s", len(findings), finding.Code(by), reason)
	if len(findings) == 1 {
		headline = finding.Textf("Finding %s was accepted by %s: %s", finding.Code(findings[0].ID), finding.Code(by), reason)
	}
	text := templates.Inline(headline) + "\n\n"
	for i, f := range findings {
		line := acceptedLine(f)
		if len(text)+len(line) > mostDetailBytes {
			text += fmt.Sprintf("- And %d more, which the report marks.\n", len(findings)-i)
			break
		}
		text += line
	}
	if left > 0 {
		text += fmt.Sprintf("\nOne comment can record no more. Repeat the command for the other %d.\n", left)
	}
	if planFailed {
		text += "\n" + templates.Inline(failedPlanStays) + "\n"
	}
	return acceptanceMark(findings, by, reason), text + "\n<sub>An acceptance lapses if its finding changes. To take it back, delete this comment.</sub>\n"
}

func acceptedLine(f finding.Finding) string {
	line := "- " + templates.Inline(finding.Textf("%s: %s", finding.Code(f.ID), finding.Code(f.Rule)))
	for _, part := range []struct {
		lead  string
		names []string
	}{{" in ", f.Roots}, {", plan ", f.Labels}, {", for ", f.Addresses}} {
		var names []string
		for _, name := range part.names {
			names = append(names, templates.Truncate(templates.Printable(name), mostNameBytes))
		}
		if len(names) > 0 {
			line += part.lead + templates.Inline(finding.Names(names, mostNames))
		}
	}
	return line + "\n"
}

// acceptanceMark has every ID, and the roots and addresses of those findings for which there is room.
func acceptanceMark(findings []finding.Finding, by, reason string) marker.Comment {
	records := make([]marker.Acceptance, len(findings))
	for i, f := range findings {
		records[i] = marker.Acceptance{Finding: f.ID, Rule: f.Rule}
	}
	records[0].By, records[0].Reason = by, reason
	mark := marker.Comment{Accepted: &records[0], Also: records[1:]}
	for i, f := range findings {
		bare := records[i]
		records[i].Roots, records[i].Labels, records[i].Addresses = f.Roots, f.Labels, f.Addresses
		if len(mark.String()) > mostMarkBytes {
			records[i] = bare
		}
	}
	return mark
}
