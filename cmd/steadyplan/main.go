// Command steadyplan reviews Terraform and OpenTofu plans, on the command line or as a GitHub App.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"steadyplan/templates"
)

// The exit statuses, which users' scripts depend on.
const (
	exitClean     = 0
	exitUnchecked = 1
	exitBlocked   = 2
)

// exitStatus ends the program with that status. The command has already said why.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	err := newRootCommand().Execute()
	var status exitStatus
	switch {
	case err == nil:
		os.Exit(exitClean)
	case errors.As(err, &status):
		os.Exit(int(status))
	default:
		fmt.Fprintln(os.Stderr, "steadyplan:", strings.TrimSpace(templates.PrintableLines(err.Error())))
		os.Exit(exitUnchecked)
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "steadyplan",
		Short:         "Find what a Terraform plan destroys for no reason, and who loses access",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	root.AddCommand(
		newCheckCommand(),
		newFixCommand(),
		newPackCommand(),
		newServeCommand(),
		newSetupCommand(),
		newDemoCommand(),
		newExplainCommand(),
		newVersionCommand(),
	)
	return root
}
