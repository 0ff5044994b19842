package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"steadyplan/checks"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
	"steadyplan/internal/worktree"
	"steadyplan/templates"
)

// verifier lets the user's own Terraform judge the fixes.
type verifier struct {
	flags   *fixFlags
	request checks.Request
	before  *checks.Report
	chosen  choice
	tool    string
	// terragrunt holds that program for each root that is a unit.
	terragrunt map[string]string
}

func newVerifier(flags *fixFlags, request checks.Request, before *checks.Report, chosen choice) (*verifier, error) {
	for i, summary := range before.Plans {
		if summary.Root == "" {
			return nil, fmt.Errorf("--verify needs the root of %s; name it with --root", summary.Origin)
		}
		if i > 0 && before.Plans[i-1].Root == summary.Root {
			return nil, fmt.Errorf("--verify plans each root once, and %s has several plans; fix without it, then plan each workspace", summary.Root)
		}
	}
	tool, err := worktree.FindTool(request.Plans[0])
	if err != nil {
		return nil, fmt.Errorf("--verify: %w", err)
	}
	terragrunt, repo := map[string]string{}, source.NewRepo(request.Head)
	for _, summary := range before.Plans {
		if repo.Unit(summary.Root) == nil {
			continue
		}
		if terragrunt[summary.Root], err = exec.LookPath("terragrunt"); err != nil {
			return nil, fmt.Errorf("--verify: %s is a Terragrunt unit, and terragrunt is not on PATH", summary.Root)
		}
	}
	return &verifier{flags: flags, request: request, before: before, chosen: chosen, tool: tool, terragrunt: terragrunt}, nil
}

// run plans every root again, and returns why the fixes should not stay, if there is a reason.
func (v *verifier) run(ctx context.Context, out, stderr io.Writer) error {
	again := v.request
	again.Plans = nil
	for _, summary := range v.before.Plans {
		fmt.Fprintf(stderr, "Planning %s again with %s\n", templates.Printable(summary.Root), filepath.Base(cmp.Or(v.terragrunt[summary.Root], v.tool)))
		fresh, err := v.replan(ctx, summary, stderr)
		if err != nil {
			return err
		}
		again.Plans = append(again.Plans, fresh)
		fmt.Fprintf(out, "%s\n  before: %s\n  after:  %s\n", templates.Printable(summary.Root), totals(summary.Counts), totals(fresh.Counts()))
		if !summary.Failed && v.unexpectedDeletes(fresh) > summary.Delete {
			return fmt.Errorf("the new plan of %s deletes more than the old one", summary.Root)
		}
	}
	after := checks.Run(again)
	for _, found := range after.Findings {
		// A failed plan hid its findings, so those of the new plan are not the fix's doing.
		if found.Blocks() && v.isNew(found) && !slices.ContainsFunc(v.before.Plans, func(p checks.PlanSummary) bool { return p.Failed }) {
			return errors.New("the new plan has an error: " + strings.TrimSuffix(found.Summary.String(), "."))
		}
	}
	fmt.Fprintf(out, "The new plan: %s.\n", templates.Headline(after))
	return problemsOf(after)
}

func (v *verifier) replan(ctx context.Context, summary checks.PlanSummary, stderr io.Writer) (*plan.Plan, error) {
	fresh, err := v.terraform(summary, stderr).Plan(ctx, v.planFlags(summary))
	if err != nil {
		return nil, err
	}
	fresh.Root, fresh.Label, fresh.VarFiles = summary.Root, summary.Label, summary.VarFiles
	return fresh, nil
}

func (v *verifier) planFlags(summary checks.PlanSummary) []string {
	var flags []string
	for _, file := range summary.VarFiles {
		flags = append(flags, "-var-file="+file)
	}
	return append(flags, v.flags.planFlags...)
}

func (v *verifier) terraform(summary checks.PlanSummary, stderr io.Writer) worktree.Terraform {
	return worktree.Terraform{Program: v.tool, Terragrunt: v.terragrunt[summary.Root], Root: filepath.Join(v.flags.dir, filepath.FromSlash(summary.Root)), Stderr: stderr}
}

// undo restores the files, and the installed modules that went with them.
func (v *verifier) undo(ctx context.Context, written *worktree.Written) error {
	if err := written.Restore(); err != nil {
		return fmt.Errorf("restore the files: %w", err)
	}
	for _, summary := range v.before.Plans {
		// If this fails, Terraform's next run says what to do.
		_ = v.terraform(summary, io.Discard).InstallModules(ctx, v.planFlags(summary))
	}
	return nil
}

// unexpectedDeletes leaves out the grants and children that a fix replaces on purpose.
func (v *verifier) unexpectedDeletes(fresh *plan.Plan) int {
	regranted := map[string]bool{}
	for _, found := range v.chosen.fixed {
		for _, address := range found.Addresses {
			regranted[address] = regranted[address] || found.Rule == "grant-lost" || found.Rule == "child-lost"
		}
	}
	count := 0
	for _, change := range fresh.Changes {
		if change.Deletes() && (!change.Creates() || !regranted[change.Address.String()]) {
			count++
		}
	}
	return count
}

// isNew reports whether a finding of the new plan is none of those that the fixes knowingly left.
func (v *verifier) isNew(found finding.Finding) bool {
	if found.Rule == "data-loss" {
		// An object that a shift hid really goes, as the author meant; the totals tell whether more goes than before.
		return false
	}
	return !slices.ContainsFunc(v.chosen.left, func(left finding.Finding) bool { return left.Rule == found.Rule })
}

func totals(counts plan.Counts) string {
	return fmt.Sprintf("%d to create, %d to update, %d to delete", counts.Create, counts.Update, counts.Delete)
}

// interruptible lets Ctrl-C stop Terraform and still leave time to restore the files.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}
