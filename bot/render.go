package bot

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"steadyplan/bot/gate"
	"steadyplan/bot/hub"
	"steadyplan/checks"
	"steadyplan/checks/finding"
	"steadyplan/templates"
)

const (
	// reportBudget leaves room under GitHub's 65,535 bytes for marks and for the lines around a report.
	reportBudget  = 63_000
	mostListBytes = 6000
	// mostAnnotations is what one request takes. With them all in the request that concludes a run, no retry repeats any.
	mostAnnotations = 50
	timeFormat      = "2006-01-02 15:04 UTC"
)

var (
	conclusions = map[gate.State]string{gate.Passed: "success", gate.Tolerated: "neutral", gate.TimedOut: "timed_out", gate.Failed: "failure"}
	levels      = map[finding.Severity]string{finding.Error: "failure", finding.Warning: "warning", finding.Notice: "notice"}

	applyFixesButton = hub.Action{Label: "Apply fixes", Description: "Commit the fixes to this branch", Identifier: "apply-fixes"}
)

// shown is the report together with what the gate found wanting.
func (a *assessment) shown() *checks.Report {
	report := *a.report
	report.Problems = slices.Concat(report.Problems, a.verdict.Problems)
	report.Notes = slices.Concat(a.verdict.Notes, report.Notes)
	return &report
}

func (a *assessment) title() string {
	switch report := a.shown(); {
	case a.verdict.State == gate.Waiting:
		return "Waiting for plans"
	case a.verdict.State == gate.TimedOut:
		return "Not fully checked: timed out waiting for plans"
	case a.verdict.Uncovered && len(report.Findings) == 0:
		return "Not fully checked: a plan is missing"
	case len(report.Plans)+len(report.Modules)+len(report.Problems) == 0 && len(report.Notes) > 0:
		return "No plan is needed, but see the note"
	case len(report.Plans)+len(report.Modules)+len(report.Problems) == 0:
		return "No plan is needed"
	default:
		return templates.Headline(report)
	}
}

// markdown is the text of both the check and the comment.
func (a *assessment) markdown() string {
	waits := lines(a.verdict.Waits, "- %s\n")
	if len(a.verdict.Waits) > 0 {
		waits += "\nThe wait ends at " + a.verdict.Deadline.UTC().Format(timeFormat) + ".\n\n"
	}
	text := "### steadyplan: " + a.title() + "\n\n"
	switch report := a.shown(); {
	case len(report.Findings)+len(report.Problems) > 0 || waits == "" && len(report.Plans)+len(report.Modules) > 0:
		text = templates.Markdown(report, templates.Options{Budget: reportBudget - len(waits), Link: a.link, Commands: a.pull != nil}) + "\n"
	case waits == "":
		text += lines(report.Notes, "> %s\n\n") + "Nothing changed that calls for a Terraform plan. A plan that arrives anyway is still reviewed.\n\n"
	}
	footer := "Commit " + short(a.sha) + "."
	if made := a.plansMade(); made != "" {
		footer += " The plans were made " + made + "."
	}
	return text + waits + "<sub>" + footer + "</sub>\n"
}

// lines formats as many of the texts as fit.
func lines(texts []finding.Text, format string) string {
	var all string
	for _, text := range texts {
		if line := fmt.Sprintf(format, templates.Inline(text)); len(all)+len(line) <= mostListBytes {
			all += line
		}
	}
	return all
}

func short(sha string) string { return sha[:min(len(sha), 7)] }

func (a *assessment) link(at finding.Location) string {
	if a.web.HTMLURL == "" {
		return ""
	}
	address := url.URL{Path: "/blob/" + a.sha + "/" + at.File}
	if at.Line > 0 {
		address.Fragment = fmt.Sprintf("L%d", at.Line)
	}
	return a.web.HTMLURL + strings.ReplaceAll(address.String(), "@", "%40")
}

func (a *assessment) plansMade() string {
	var times []time.Time
	for _, p := range a.report.Plans {
		if !p.Time.IsZero() {
			times = append(times, p.Time.UTC())
		}
	}
	if len(times) == 0 {
		return ""
	}
	first, last := slices.MinFunc(times, time.Time.Compare).Format(timeFormat), slices.MaxFunc(times, time.Time.Compare).Format(timeFormat)
	if first == last {
		return "at " + first
	}
	return "between " + first + " and " + last
}

// rereadNote keeps anybody from taking a new check run for a new plan.
func (a *assessment) rereadNote() string {
	if len(a.report.Plans) == 0 && len(a.report.Modules) > 0 {
		return "> The modules were compared with their base again.\n\n"
	}
	if len(a.report.Plans) == 0 {
		return "> Looked again, and found no stored plan to read. To make one, re-run the plan workflow.\n\n"
	}
	note := "> The stored plans were read again."
	if made := a.plansMade(); made != "" {
		note += " They were made " + made + "."
	}
	return note + " Terraform did not run: for fresh plans, re-run the plan workflow.\n\n"
}

// checkContent is the check of a commit that heads that many pull requests, of which this one has the worst verdict.
func (a *assessment) checkContent(pulls int) hub.CheckContent {
	content := hub.CheckContent{Conclusion: conclusions[a.verdict.State], Output: hub.Output{Title: a.title(), Summary: a.markdown()}}
	if pulls > 1 {
		content.Output.Summary += fmt.Sprintf("\nThis commit heads %d pull requests, which share this check. It shows the worst verdict, that of #%d.\n", pulls, a.pull.Number)
	}
	if content.Conclusion == "" {
		return content
	}
	located := slices.DeleteFunc(slices.Clone(a.report.Findings), func(f finding.Finding) bool { return f.File == "" || f.Line <= 0 || f.Accepted != nil })
	if len(located) > mostAnnotations {
		content.Output.Summary += fmt.Sprintf("\nAnnotations mark the first %d findings, errors first, and leave out %d more.\n", mostAnnotations, len(located)-mostAnnotations)
		located = located[:mostAnnotations]
	}
	const mostMessageBytes = 4000
	for _, f := range located {
		content.Output.Annotations = append(content.Output.Annotations, hub.Annotation{
			Path: f.File, StartLine: f.Line, EndLine: f.Line, Level: levels[f.Severity], Title: f.Rule + " " + f.ID,
			Message: templates.Truncate(templates.Plain(f.Message()), mostMessageBytes),
		})
	}
	if a.pull != nil && !a.pull.FromFork() && !a.lacksPlans() && len(a.fixes()) > 0 {
		content.Actions = []hub.Action{applyFixesButton}
	}
	return content
}
