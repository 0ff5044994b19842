package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"steadyplan/checks"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/internal/worktree"
	"steadyplan/templates"
)

type fixFlags struct {
	reviewFlags
	diff, verify bool
	rules        []string
	planFlags    []string
}

func newFixCommand() *cobra.Command {
	var flags fixFlags
	command := &cobra.Command{
		Use:   "fix [flags] [PLAN...] [-- PLAN_FLAGS]",
		Short: "Apply the fixes of errors and warnings",
		Long: `Apply the fixes of errors and warnings to the source: to all files or to none.
With --base and no PLAN, apply those that a review of the changed modules gives.

Exit status: 0 nothing blocks any more, 2 a blocking finding could not be fixed, 1 it could not check.`,
		Example: `  steadyplan fix --diff plan.json
  steadyplan fix --verify plan.json -- -var-file=prod.tfvars`,
		RunE: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash >= 0 && flags.verify {
				args, flags.planFlags = args[:dash], args[dash:]
			}
			if flags.verify && len(args) == 0 {
				return errors.New("--verify needs a plan to compare the new one with")
			}
			for _, id := range flags.rules {
				if err := knownRule(id); err != nil {
					return err
				}
			}
			return flags.withRequest(command, args, func(request checks.Request) error { return flags.run(command, request) })
		},
	}
	flags.register(command)
	command.Flags().BoolVar(&flags.diff, "diff", false, "print the patch and change nothing")
	command.Flags().BoolVar(&flags.verify, "verify", false, "plan again with your terraform or tofu, and undo the fixes if that fails or got worse")
	command.Flags().StringSliceVar(&flags.rules, "rule", nil, "fix only this `rule`, even if it is a notice; may be repeated")
	command.MarkFlagsMutuallyExclusive("diff", "verify")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("rule", cobra.FixedCompletions(checks.RuleIDs(), cobra.ShellCompDirectiveNoFileComp)))
	return command
}

// choice sorts a report's findings by what fix does about them.
type choice struct {
	fixed, left []finding.Finding
	fixes       []*finding.Fix
	stale       bool
}

func (f *fixFlags) choose(report *checks.Report) choice {
	wanted := func(found finding.Finding) bool {
		return slices.Contains(f.rules, found.Rule) || len(f.rules) == 0 && found.Severity != finding.Notice
	}
	var c choice
	c.stale = slices.ContainsFunc(report.Findings, func(found finding.Finding) bool { return wanted(found) && found.Stale })
	for _, found := range report.Findings {
		if wanted(found) && found.Fix != nil && !c.stale && !slices.Contains(c.fixes, found.Fix) {
			c.fixes = append(c.fixes, found.Fix)
		}
	}
	for _, found := range report.Findings {
		if slices.Contains(c.fixes, found.Fix) {
			c.fixed = append(c.fixed, found)
		} else if wanted(found) || found.Blocks() {
			c.left = append(c.left, found)
		}
	}
	return c
}

func (f *fixFlags) run(command *cobra.Command, request checks.Request) error {
	report := checks.Run(request)
	if err := problemsOf(report); err != nil {
		return err
	}
	chosen := f.choose(report)
	stdout, stderr := command.OutOrStdout(), command.ErrOrStderr()
	if f.format != formatText && !f.diff {
		if err := f.format.write(stdout, report); err != nil {
			return err
		}
		stdout = stderr
	}
	for _, found := range chosen.left {
		fmt.Fprintf(stderr, "Not fixed: %s\n", templates.FindingText(found, paletteOf(stderr)))
	}
	var err error
	switch {
	case chosen.stale:
		fmt.Fprintln(stderr, "The source no longer matches the plan, so no file was changed. Plan again.")
	case len(chosen.fixes) == 0:
		fmt.Fprintln(stderr, nothingToFix(report))
	case f.diff:
		err = printPatch(stdout, request, chosen)
	default:
		err = f.apply(command, stdout, request, report, chosen)
	}
	if err == nil && !report.ReportOnly && slices.ContainsFunc(chosen.left, func(found finding.Finding) bool { return found.Blocks() }) {
		return exitStatus(exitBlocked)
	}
	return err
}

func nothingToFix(report *checks.Report) string {
	lines := []string{"No file was changed."}
	for _, note := range report.Notes {
		lines = append(lines, templates.Plain(note))
	}
	for _, found := range report.Findings {
		if hint := "A notice has a fix, which --rule " + found.Rule + " applies."; found.Fix != nil && found.Severity == finding.Notice && !slices.Contains(lines, hint) {
			lines = append(lines, hint)
		}
	}
	return strings.Join(lines, "\n")
}

func printPatch(out io.Writer, request checks.Request, chosen choice) error {
	patch, err := edit.Diff(request.Head, chosen.fixes...)
	if err != nil {
		return err
	}
	if isTerminal(out) {
		patch = templates.PrintableLines(patch)
	}
	_, err = io.WriteString(out, patch)
	return err
}

func (f *fixFlags) apply(command *cobra.Command, out io.Writer, request checks.Request, report *checks.Report, chosen choice) error {
	files, err := edit.Apply(request.Head, chosen.fixes...)
	if err != nil {
		return err
	}
	var verifier *verifier
	if f.verify {
		if verifier, err = newVerifier(f, request, report, chosen); err != nil {
			return err
		}
	}
	ctx, stop := interruptible(command.Context())
	defer stop()
	written, err := worktree.Write(f.dir, files)
	if err != nil {
		return err
	}
	if verifier != nil {
		if objection := verifier.run(ctx, out, command.ErrOrStderr()); objection != nil {
			if err := verifier.undo(ctx, written); err != nil {
				return errors.Join(objection, err)
			}
			fmt.Fprintf(command.ErrOrStderr(), "The files are restored, because %s.\n", templates.Printable(objection.Error()))
			return exitStatus(exitBlocked)
		}
	}
	for _, found := range chosen.fixed {
		fmt.Fprintf(out, "Fixed %s: %s\n", found.Rule, templates.Printable(found.Fix.Title))
	}
	fmt.Fprintf(out, "Changed %s\n", templates.Printable(strings.Join(slices.Sorted(maps.Keys(files)), ", ")))
	if verifier == nil && !request.OnlyModules {
		fmt.Fprintln(out, "Plan again to see the result.")
	}
	return nil
}
