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
	// Stderr takes the tool's complaints.
	Stderr io.Writer
}

func (t Terraform) run(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, t.Program, args...)
	command.Dir, command.Stderr = t.Root, t.Stderr
	// A killed Terraform would leave the state locked.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s failed: %w", filepath.Base(t.Program), args[0], err)
	}
	return out, nil
}

// InstallModules brings the installed modules in line with the source, in which a fix may have renamed a call.
func (t Terraform) InstallModules(ctx context.Context) error {
	_, err := t.run(ctx, "get", "-no-color")
	return err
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

	if err := t.InstallModules(ctx); err != nil {
		return nil, err
	}
	_, err = t.run(ctx, append(append([]string{"plan", "-input=false", "-no-color"}, flags...), "-out="+saved)...)
	var exit *exec.ExitError
	const hasChanges = 2 // Under -detailed-exitcode.
	if err != nil && (!errors.As(err, &exit) || exit.ExitCode() != hasChanges) {
		return nil, err
	}
	shown, err := t.run(ctx, "show", "-json", saved)
	if err != nil {
		return nil, err
	}
	plans, err := plan.Read(bytes.NewReader(shown), "the new plan")
	if err != nil {
		return nil, err
	}
	return plans[0], nil
}
