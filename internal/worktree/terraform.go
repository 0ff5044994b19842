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

// Plan makes a new plan in an initialised root. The tool's own complaints go to stderr.
func Plan(ctx context.Context, tool, root string, flags []string, stderr io.Writer) (*plan.Plan, error) {
	// The saved plan holds secrets, so it stays out of the checkout and is removed at once.
	scratch, err := os.MkdirTemp("", "steadyplan-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	saved := filepath.Join(scratch, "tfplan")

	run := func(args ...string) ([]byte, error) {
		command := exec.CommandContext(ctx, tool, args...)
		command.Dir, command.Stderr = root, stderr
		// A killed Terraform would leave the state locked.
		command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
		return command.Output()
	}
	_, err = run(append(append([]string{"plan", "-input=false", "-no-color"}, flags...), "-out="+saved)...)
	var exit *exec.ExitError
	const hasChanges = 2 // Under -detailed-exitcode.
	if err != nil && (!errors.As(err, &exit) || exit.ExitCode() != hasChanges) {
		return nil, fmt.Errorf("%s plan failed: %w", filepath.Base(tool), err)
	}
	shown, err := run("show", "-json", saved)
	if err != nil {
		return nil, fmt.Errorf("%s show failed: %w", filepath.Base(tool), err)
	}
	plans, err := plan.Read(bytes.NewReader(shown), "the new plan")
	if err != nil {
		return nil, err
	}
	return plans[0], nil
}
