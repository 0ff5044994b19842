package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"steadyplan/checks"
	"steadyplan/checks/finding"
)

const (
	// openDestroys is how many rows a comment shows before it folds the rest.
	openDestroys       = 10
	mostDestroysInText = 50
	// mostDestroyBytes keeps the table short where there is no budget.
	mostDestroyBytes = 40_000
	mostForcings     = 3
)

func action(d finding.Destroy) string {
	if d.Replaced {
		return "replace"
	}
	return "delete"
}

// graverFirst orders a table so that what is cut off its end matters least.
func graverFirst(a, b finding.Destroy) int {
	rank := func(d finding.Destroy) int {
		switch {
		case d.HoldsData:
			return 0
		case d.Routine:
			return 2
		default:
			return 1
		}
	}
	return cmp.Compare(rank(a), rank(b))
}

func object(d finding.Destroy) finding.Text {
	text := finding.Text{{Text: d.Address, Code: true}}
	// Most keys are the name already.
	if d.Name != "" && !strings.Contains(d.Address, `["`+d.Name+`"]`) {
		text = finding.Textf("%s (%s)", text, finding.Code(Truncate(d.Name, mostNameBytes)))
	}
	return text
}

func why(d finding.Destroy) finding.Text {
	text := slices.Clip(d.Reason)
	for _, f := range d.ForcedBy[:min(len(d.ForcedBy), mostForcings)] {
		if text != nil {
			text = append(text, finding.Span{Text: "; "})
		}
		text = append(text, finding.Sentences(finding.Textf("%s changes", finding.Code(f.Argument)), f.Values())...)
	}
	if more := d.ForcedBy[min(len(d.ForcedBy), mostForcings):]; len(more) > 0 {
		text = finding.Textf("%s; also %s", text, finding.Names(each(more, func(f finding.Forcing) string { return f.Argument }), mostRoots))
	}
	return text
}

func destroysText(p checks.PlanSummary) string {
	rows := slices.SortedStableFunc(slices.Values(p.Destroys), graverFirst)
	var aligned, b strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, d := range rows[:min(len(rows), mostDestroysInText)] {
		fmt.Fprintf(columns, "  %s\t%s\t%s\n", action(d), Plain(object(d)), Plain(why(d)))
	}
	_ = columns.Flush() // A Builder takes everything.
	for line := range strings.Lines(aligned.String()) {
		b.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	if hidden := len(rows) - mostDestroysInText; hidden > 0 {
		fmt.Fprintf(&b, "  and %d more, which --format json lists\n", hidden)
	}
	return b.String()
}

// destroyRow is an object that goes in the same way in some plans.
type destroyRow struct {
	finding.Destroy
	plans []string
}

func destroyRows(plans []checks.PlanSummary) []*destroyRow {
	var rows []*destroyRow
	alike := map[[5]string]*destroyRow{}
	for _, p := range plans {
		for _, d := range p.Destroys {
			key := [...]string{d.Address, d.Deposed, d.Name, action(d), why(d).String()}
			if alike[key] == nil {
				alike[key] = &destroyRow{Destroy: d}
				rows = append(rows, alike[key])
			}
			alike[key].plans = append(alike[key].plans, p.Name())
		}
	}
	slices.SortStableFunc(rows, func(a, b *destroyRow) int { return graverFirst(a.Destroy, b.Destroy) })
	return rows
}

// destroyTable shows the first rows, folds as many more as fit, and counts the rest.
func destroyTable(plans []checks.PlanSummary, room int) string {
	room = min(room, mostDestroyBytes)
	rows, heading := destroyRows(plans), "| Destroyed | Action | Why |\n|---|---|---|\n"
	if len(plans) > 1 {
		heading = "| Destroyed | In | Action | Why |\n|---|---|---|---|\n"
	}
	row := func(i int) string {
		cells := []finding.Text{object(rows[i].Destroy), {{Text: action(rows[i].Destroy)}}, why(rows[i].Destroy)}
		if len(plans) > 1 {
			cells = slices.Insert(cells, 1, finding.Names(rows[i].plans, mostRoots))
		}
		return "| " + strings.Join(each(cells, func(text finding.Text) string { return inline(clipped(text, mostSentenceBytes), true) }), " | ") + " |\n"
	}
	const noun = "destroyed object"
	open, shown := fill(min(len(rows), openDestroys), room-len(heading), row)
	if shown < openDestroys || shown == len(rows) {
		return section(heading, noun, len(rows), room, row)
	}
	text := fmt.Sprintf("%s%s\n<details><summary>%s</summary>\n\n", heading, open, counted(len(rows)-shown, "more "+noun))
	return text + section(heading, noun, len(rows)-shown, room-len(text), func(i int) string { return row(shown + i) }) + "</details>\n\n"
}
