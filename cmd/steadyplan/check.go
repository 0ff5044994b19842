package main

import (
	"errors"

	"github.com/spf13/cobra"

	"steadyplan/checks"
	"steadyplan/templates"
)

func newCheckCommand() *cobra.Command {
	var flags reviewFlags
	command := &cobra.Command{
		Use:   "check [flags] [PLAN...]",
		Short: "Report on plans",
		Long: `Report on plans. A PLAN is the output of terraform show -json or steadyplan pack, a failed
plan's log, a folder or zip of those, or - for standard input.
With --base and no PLAN, compare each changed module with its base.

Exit status: 0 nothing blocks, 2 a finding blocks, 1 it could not check.`,
		Example: `  terraform plan -out=tfplan
  terraform show -json tfplan | steadyplan check --base origin/main -`,
		RunE: func(command *cobra.Command, args []string) error {
			return flags.withRequest(command, args, func(request checks.Request) error {
				report := checks.Run(request)
				if err := errors.Join(flags.format.write(command.OutOrStdout(), report), problemsOf(report)); err != nil {
					return err
				}
				if report.Blocks() {
					return exitStatus(exitBlocked)
				}
				return nil
			})
		},
	}
	flags.register(command)
	return command
}

func problemsOf(report *checks.Report) error {
	var faults []error
	for _, problem := range report.Problems {
		faults = append(faults, errors.New(templates.Plain(problem)))
	}
	return errors.Join(faults...)
}
