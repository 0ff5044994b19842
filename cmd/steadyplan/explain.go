package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"steadyplan/checks"
	"steadyplan/docs"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "explain [RULE]",
		Short:     "Print a rule's page, or list the rules",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: checks.RuleIDs(),
		RunE: func(command *cobra.Command, args []string) error {
			var text strings.Builder
			if len(args) == 0 {
				for _, r := range checks.Rules {
					fmt.Fprintf(&text, "%-17s %-8s %s\n", r.ID, r.Severity, docs.RuleSummary(r.ID))
				}
			} else {
				if err := knownRule(args[0]); err != nil {
					return err
				}
				page, _ := docs.RulePage(args[0])
				text.WriteString(page)
			}
			_, err := fmt.Fprint(command.OutOrStdout(), text.String())
			return err
		},
	}
}

func knownRule(id string) error {
	if !slices.Contains(checks.RuleIDs(), id) {
		return fmt.Errorf("there is no rule %q; the rules are %s", id, strings.Join(checks.RuleIDs(), ", "))
	}
	return nil
}
