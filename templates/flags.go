package templates

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/finding"
)

const flagsTooLong = "The flags are too long to show here; `steadyplan check --format flags` prints them.\n"

// Flags writes the flags to plan with, shell-quoted and on one line. It refuses plans that need different ones:
// a flag that is right for one plan can replace a sound object of the same address in another.
func Flags(w io.Writer, report *checks.Report) error {
	var flags []string
	for i, p := range report.Plans {
		if i > 0 && !slices.Equal(p.Flags, flags) {
			return fmt.Errorf("--format flags: %s and %s need different flags; give one plan at a time", report.Plans[0].Name(), p.Name())
		}
		flags = p.Flags
	}
	if len(flags) == 0 {
		return nil
	}
	_, err := fmt.Fprintln(w, Printable(strings.Join(flags, " ")))
	return err
}

// flagList has one command for each plan. It stands apart from the findings, which may be accepted or shortened.
func flagList(plans []checks.PlanSummary, room int) string {
	const heading = "**Before the apply,** make the plan with these flags. `apply` ignores them beside a saved plan.\n\n"
	flagged := slices.DeleteFunc(slices.Clone(plans), func(p checks.PlanSummary) bool { return len(p.Flags) == 0 })
	return section(heading, "command", len(flagged), room, func(i int) string {
		p, where := flagged[i], ""
		if len(plans) > 1 || p.Name() != "." {
			where = "In " + Inline(clipped(finding.Text{{Text: p.Name(), Code: true}}, mostNameBytes)) + ":\n\n"
		}
		command := shownCode("sh", planCommand(p.Tool, p.Flags))
		if len(heading)+len(where)+len(command) >= room {
			command = flagsTooLong
		}
		return where + command + "\n"
	})
}
