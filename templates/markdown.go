package templates

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/finding"
)

// Options adapt Markdown to the place where it is shown.
type Options struct {
	// Budget is the most bytes that the text may take, or 0 for no limit.
	Budget int
	// Link returns the URL of a place in the source, if there is one.
	Link func(finding.Location) string
	// Commands adds how to accept a finding, for places where the bot listens.
	Commands bool
}

func (o Options) budget() int {
	if o.Budget <= 0 {
		return math.MaxInt32
	}
	return o.Budget
}

// leftOutRoom is kept free for the line that says what was left out.
const leftOutRoom = 200

// Markdown writes the report within the budget. What does not fit is shortened, then counted, mildest first.
func Markdown(report *checks.Report, options Options) string {
	budget := options.budget()
	head := "### steadyplan: " + Headline(report) + "\n\n" + problemList(report.Problems, budget/5)
	tail := accessTable(report.Findings, budget/6) + planTable(report.Plans, budget/6) + moduleList(report.Modules, budget/6) + footer(report, options, budget/10)
	text := head + findingList(report.Findings, options, budget-len(head)-len(tail)) + tail
	if len(text) > budget {
		return Truncate(Headline(report), budget)
	}
	return strings.TrimRight(text, "\n") + "\n"
}

func findingList(findings []finding.Finding, options Options, room int) string {
	room -= leftOutRoom
	one := options
	one.Budget = max(1, room/min(3, max(1, len(findings))))
	patchShown := map[string]bool{}
	var full []string
	for size := 0; size <= room && len(full) < len(findings); size += len(full[len(full)-1]) {
		f := findings[len(full)]
		full = append(full, findingBlock(f, one, f.Fix != nil && patchShown[f.Fix.Patch])+"\n")
		if f.Fix != nil {
			patchShown[f.Fix.Patch] = true
		}
	}
	if text := strings.Join(full, ""); len(text) <= room {
		return text
	}
	text, shown := fill(len(full), room*2/3, func(i int) string { return full[i] })
	rest := findings[shown:]
	lines, listed := fill(len(rest), room-len(text), func(i int) string { return findingLine(rest[i], options) })
	return text + lines + "\n" + leftOut(listed, rest[listed:])
}

func leftOut(shortened int, hidden []finding.Finding) string {
	text := fmt.Sprintf("To fit the size limit, %s shortened", counted(shortened, "finding")+finding.Plural(shortened, " is", " are"))
	if len(hidden) > 0 {
		errors := 0
		for _, f := range hidden {
			if f.Blocks() {
				errors++
			}
		}
		text += fmt.Sprintf(" and %d more left out (%s among them)", len(hidden), counted(errors, "error"))
	}
	return text + ". `steadyplan check` prints them all.\n\n"
}

// fill joins as many items, from the first on, as fit the room.
func fill(count, room int, item func(int) string) (text string, shown int) {
	var b strings.Builder
	for ; shown < count; shown++ {
		next := item(shown)
		if b.Len()+len(next) > room {
			break
		}
		b.WriteString(next)
	}
	return b.String(), shown
}

// section writes a heading and rows, and counts the rows that do not fit.
func section(heading, noun string, count, room int, row func(int) string) string {
	if count == 0 {
		return ""
	}
	rows, shown := fill(count, room-len(heading), row)
	if shown < count {
		rows += fmt.Sprintf("\nLeft out: %s.\n", counted(count-shown, "more "+noun))
	}
	if shown == 0 {
		heading = ""
	}
	return heading + rows + "\n"
}

func problemList(problems []finding.Text, room int) string {
	return section("**Not checked**\n\n", "problem", len(problems), room, func(i int) string {
		return "- " + Inline(clipped(problems[i], mostSentenceBytes)) + "\n"
	})
}

func cell(name string) string {
	return inline(clipped(finding.Text{{Text: name, Code: true}}, mostNameBytes), true)
}

// accessTable has one row for each loss, however many findings speak of it.
func accessTable(findings []finding.Finding, room int) string {
	var rows []finding.Access
	seen := map[finding.Access]bool{}
	for _, f := range findings {
		for _, row := range f.Access {
			if !seen[row] {
				seen[row] = true
				rows = append(rows, row)
			}
		}
	}
	effects := []finding.Effect{finding.Lost, finding.BrieflyLost, finding.Revoked}
	slices.SortStableFunc(rows, func(a, b finding.Access) int {
		return cmp.Compare(slices.Index(effects, a.Effect), slices.Index(effects, b.Effect))
	})
	return section("| Who | Role | On | Access |\n|---|---|---|---|\n", "access change", len(rows), room, func(i int) string {
		row := rows[i]
		return fmt.Sprintf("| %s | %s | %s | %s |\n", cell(row.Who), cell(row.Role), cell(row.On), row.Effect)
	})
}

func planTable(plans []checks.PlanSummary, room int) string {
	changed := slices.DeleteFunc(slices.Clone(plans), func(p checks.PlanSummary) bool {
		return p.Create+p.Update+p.Delete == 0 && planState(p) == ""
	})
	table := section("| Root | Create | Update | Delete |\n|---|--:|--:|--:|\n", "root", len(changed), room, func(i int) string {
		p := changed[i]
		name := cell(planName(p))
		if p.Root == "." {
			name += " (top level)"
		}
		if state := planState(p); state != "" {
			name += " (" + Inline(finding.Text{{Text: state}}) + ")"
		}
		return fmt.Sprintf("| %s | %d | %d | %d |\n", name, p.Create, p.Update, p.Delete)
	})
	if quiet := len(plans) - len(changed); quiet > 0 {
		table += fmt.Sprintf("%s %s no changes.\n\n", counted(quiet, "plan"), finding.Plural(quiet, "has", "have"))
	}
	return table
}

func footer(report *checks.Report, options Options, room int) string {
	text := section("", "note", len(report.Notes), room, func(i int) string {
		return "> " + Inline(clipped(report.Notes[i], mostSentenceBytes)) + "\n\n"
	})
	if report.ReportOnly {
		text += reportOnlyNote + "\n\n"
	}
	if options.Commands && len(report.Findings) > 0 {
		text += "<sub>Comment `/recheck` to review again. A writer can clear a finding with `/accept ID reason`.</sub>\n"
	}
	return text
}
