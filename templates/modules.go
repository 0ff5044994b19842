package templates

import (
	"fmt"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/finding"
)

// mostReasons is how many reasons for a release are shown. The JSON has them all.
const mostReasons = 5

type jsonModule struct {
	Path    string         `json:"path"`
	Release checks.Release `json:"release"`
	Reasons []string       `json:"reasons"`
	Guide   string         `json:"upgrade_guide,omitempty"`
}

func moduleJSON(m checks.ModuleSummary) jsonModule {
	return jsonModule{m.Path, m.Release, each(m.Reasons, Plain), PrintableLines(m.Guide)}
}

// reviewed counts what a report is about.
func reviewed(report *checks.Report) string {
	plans, modules := counted(len(report.Plans), "plan"), counted(len(report.Modules), "changed module")
	switch {
	case len(report.Plans) == 0:
		return modules
	case len(report.Modules) == 0:
		return plans
	default:
		return plans + " and " + modules
	}
}

func reasonsShown(m checks.ModuleSummary) []finding.Text {
	if more := len(m.Reasons) - mostReasons; more > 0 {
		return append(m.Reasons[:mostReasons:mostReasons], finding.Textf("And %d more.", more))
	}
	return m.Reasons
}

func moduleLines(modules []checks.ModuleSummary) string {
	var b strings.Builder
	for _, m := range modules {
		fmt.Fprintf(&b, "module %s: a %s release\n", Printable(m.Path), m.Release)
		for _, reason := range reasonsShown(m) {
			b.WriteString("  " + Plain(reason) + "\n")
		}
		if m.Guide != "" {
			b.WriteString("  For the upgrade guide:\n")
		}
		for line := range strings.Lines(PrintableLines(m.Guide)) {
			b.WriteString(strings.TrimRight("    "+line, " \n") + "\n")
		}
	}
	return b.String()
}

func moduleList(modules []checks.ModuleSummary, room int) string {
	return section("", "module", len(modules), room, func(i int) string {
		m := modules[i]
		name := "The top-level module"
		if m.Path != "." {
			name = Inline(clipped(finding.Textf("The module %s", finding.Code(m.Path)), mostSentenceBytes))
		}
		text := fmt.Sprintf("%s calls for a **%s** release.\n\n", name, m.Release)
		for _, reason := range reasonsShown(m) {
			text += "- " + Inline(clipped(reason, mostSentenceBytes)) + "\n"
		}
		if guide := "\nFor the upgrade guide:\n\n" + Fence("hcl", m.Guide); m.Guide != "" && len(guide) < room/2 {
			text += guide
		}
		return text + "\n"
	})
}
