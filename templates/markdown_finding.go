package templates

import (
	"fmt"
	"strings"

	"steadyplan/checks/finding"
)

const (
	mostSentenceBytes = 1500
	mostNameBytes     = 300
	mostRoots         = 5
	// A chain shorter than this reads well enough as a sentence, and one past the most is no longer a small graph.
	leastLinksInGraph = 3
	mostLinksInGraph  = 15
)

var (
	severityMarks = map[finding.Severity]string{finding.Error: "🛑", finding.Warning: "⚠️", finding.Notice: "💡"}
	urlInMarkdown = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", `\`, "%5C")
)

// FindingMarkdown writes one finding, with its patch if the budget has room for it.
func FindingMarkdown(f finding.Finding, options Options) string {
	return findingBlock(f, options, setting{alone: true})
}

// setting is what stands around a finding.
type setting struct {
	// alone is set outside a report, which has one place for the flags of all findings.
	alone bool
	// follows is set below the first finding of a group.
	follows    bool
	patchAbove bool
}

func findingBlock(f finding.Finding, options Options, around setting) string {
	summary := strings.TrimSpace(Inline(clipped(f.Summary, mostSentenceBytes)))
	if !around.follows {
		summary = "**" + summary + "**"
	}
	text := mark(f) + " " + summary + "\n"
	add := func(part string) bool {
		fits := len(text)+len(part)+1 <= options.budget()
		if fits && part != "" {
			text += "\n" + part
		}
		return fits
	}
	add(byline(f, options) + "\n")
	if f.Accepted != nil {
		add(Inline(acceptance(f)) + "\n")
	} else if why := finding.Sentences(clipped(f.Detail, mostSentenceBytes), clipped(f.Advice, mostSentenceBytes)); len(why) > 0 {
		add(Inline(why) + "\n")
	}
	if around.alone && len(f.Flags) > 0 && !add(shownCode("sh", planCommand(f.Tool, f.Flags))) {
		add(flagsTooLong)
	}
	if f.Accepted != nil {
		return text
	}
	add(graph(f.Chain))
	if f.Fix == nil {
		return text
	}
	title := Inline(finding.Text{{Text: Truncate(f.Fix.Title, mostNameBytes)}})
	if around.patchAbove {
		add("Fix: " + title + " (the patch above).\n")
	} else if !add(fmt.Sprintf("Fix: %s.\n\n<details><summary>Patch</summary>\n\n%s\n</details>\n", title, shownCode("diff", f.Fix.Patch))) {
		add(fmt.Sprintf("Fix: %s. The patch is too long to show here; `%s` applies it.\n", title, fixCommand(f)))
	}
	return text
}

// shownCode is a code block for reading, in which no line of the author's can pass for one of the bot's markers.
func shownCode(language, body string) string {
	return Fence(language, strings.ReplaceAll(PrintableLines(body), "<!--", "<"+joiner+"!--"))
}

func findingLine(f finding.Finding, options Options) string {
	return fmt.Sprintf("- %s %s %s\n", mark(f), Inline(clipped(f.Summary, mostNameBytes)), byline(f, options))
}

func mark(f finding.Finding) string {
	if f.Accepted != nil {
		return "☑️"
	}
	return severityMarks[f.Severity]
}

func byline(f finding.Finding, options Options) string {
	parts := []string{string(f.Severity) + " `" + f.Rule + "`"}
	if f.File != "" {
		where := Inline(clipped(finding.Text{{Text: place(f.Location), Code: true}}, mostNameBytes))
		if options.Link != nil {
			if url := options.Link(f.Location); url != "" {
				where = "[" + where + "](" + urlInMarkdown.Replace(Printable(url)) + ")"
			}
		}
		parts = append(parts, where)
	}
	if plans := plansOf(f); plans != nil {
		parts = append(parts, "in "+Inline(clipped(plans, mostSentenceBytes)))
	}
	return "<sub>" + strings.Join(append(parts, "ID `"+f.ID+"`"), " · ") + "</sub>"
}

func graph(chain []finding.Link) string {
	if len(chain) < leastLinksInGraph {
		return ""
	}
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	ids := map[string]int{}
	node := func(address string) string {
		id, drawn := ids[address]
		if drawn {
			return fmt.Sprintf("n%d", id)
		}
		ids[address] = len(ids)
		return fmt.Sprintf(`n%d["%s"]`, ids[address], graphLabel(address))
	}
	for _, link := range chain[:min(len(chain), mostLinksInGraph)] {
		arrow := "-->"
		if link.Via != "" {
			arrow += `|"` + graphLabel(link.Via) + `"|`
		}
		fmt.Fprintf(&b, "  %s %s %s\n", node(link.From), arrow, node(link.To))
	}
	if hidden := len(chain) - mostLinksInGraph; hidden > 0 {
		fmt.Fprintf(&b, "  more[\"and %d more\"]\n", hidden)
	}
	return Fence("mermaid", b.String())
}

// graphLabel writes all but the plainest characters as Mermaid's entity codes.
func graphLabel(text string) string {
	var b strings.Builder
	for _, r := range Printable(Truncate(text, mostNameBytes)) {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("._- ", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
