package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"steadyplan/checks/plan"
)

// FindTool returns the terraform or tofu on PATH, preferring the one that made the plan.
func FindTool(p *plan.Plan) (string, error) {
	names := []string{"terraform", "tofu"}
	if p.OpenTofu {
		names = []string{"tofu", "terraform"}
	}
	for _, name := range names {
		if tool, err := exec.LookPath(name); err == nil {
			return tool, nil
		}
	}
	return "", errors.New("neither terraform nor tofu is on PATH")
}

// Terraform is the user's own tool in one initialised root.
type Terraform struct {
	Program, Root string
	// Terragrunt, if set, is the program that runs the tool, for a root that is a unit.
	Terragrunt string
	// Stderr takes the tool's complaints.
	Stderr io.Writer
}

func (t Terraform) run(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, t.Program, args...)
	if t.Terragrunt != "" {
		command = exec.CommandContext(ctx, t.Terragrunt, append([]string{"run", "--"}, args...)...)
		command.Env = append(os.Environ(), "TG_TF_PATH="+t.Program, "TG_NON_INTERACTIVE=true", "TG_TF_FORWARD_STDOUT=true")
	}
	command.Dir, command.Stderr = t.Root, t.Stderr
	// A killed Terraform would leave the state locked.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s failed: %w", filepath.Base(command.Path), args[0], err)
	}
	return out, nil
}

// InstallModules brings the installed modules in line with the source, in which a fix may have renamed a call.
func (t Terraform) InstallModules(ctx context.Context, planFlags []string) error {
	_, err := t.runWithVariables(ctx, planFlags, "get", "-no-color")
	return err
}

// runWithVariables passes on the plan's variables, which a computed module source or an encrypted plan needs.
// Older versions have no such flags for these commands, so it falls back to running without.
func (t Terraform) runWithVariables(ctx context.Context, planFlags []string, subcommand string, args ...string) ([]byte, error) {
	var variables []string
	for i, flag := range planFlags {
		switch name, _, joined := strings.Cut(strings.TrimLeft(flag, "-"), "="); {
		case name != "var" && name != "var-file" || !strings.HasPrefix(flag, "-"):
		case joined:
			variables = append(variables, flag)
		default:
			variables = append(variables, planFlags[i:min(i+2, len(planFlags))]...)
		}
	}
	if len(variables) == 0 {
		return t.run(ctx, append([]string{subcommand}, args...)...)
	}
	quiet := t
	quiet.Stderr = io.Discard
	out, err := quiet.run(ctx, slices.Concat([]string{subcommand}, variables, args)...)
	if err != nil {
		return t.run(ctx, append([]string{subcommand}, args...)...)
	}
	return out, nil
}

// Plan makes a new plan.
func (t Terraform) Plan(ctx context.Context, flags []string) (*plan.Plan, error) {
	// The saved plan holds secrets, so it stays out of the checkout and is removed at once.
	scratch, err := os.MkdirTemp("", "steadyplan-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	saved := filepath.Join(scratch, "tfplan")

	if err := t.InstallModules(ctx, flags); err != nil {
		return nil, err
	}
	_, err = t.run(ctx, append(append([]string{"plan", "-input=false", "-no-color"}, flags...), "-out="+saved)...)
	var exit *exec.ExitError
	const hasChanges = 2 // Under -detailed-exitcode.
	if err != nil && (!errors.As(err, &exit) || exit.ExitCode() != hasChanges) {
		return nil, err
	}
	shown, err := t.runWithVariables(ctx, flags, "show", "-json", saved)
	if err != nil {
		return nil, err
	}
	plans, err := plan.Read(bytes.NewReader(shown), "the new plan")
	if err != nil {
		return nil, err
	}
	return plans[0], nil
}
