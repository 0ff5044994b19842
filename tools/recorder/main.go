// Command recorder records test cases with real Terraform and real providers, and no cloud,
// and lets Terraform judge steadyplan's fixes of them. See ../README.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

const usage = `usage:
  recorder record CASE...          apply base/, plan head/, write the states and the plans
  recorder replan CASE DIR [OUT]   plan DIR, a changed copy of head/, on the state of CASE or CASE/peers/NAME
  recorder prove BINARY FOLDER...  fix each case with BINARY, a built steadyplan, and plan it again
      --jobs N                     how many cases at once (default 2)
  recorder run COMMAND...          run any command with the offline providers`

// A task is a command whose arguments have been read. It runs without a network.
type task func(context.Context, *sandbox) error

func main() {
	err := run(os.Args[1:])
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Only a bare exit has already said why.
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 2 && args[0] == shimCommand {
		return serveShim(args[1])
	}
	do, err := parse(args)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	tools, err := toolsFolder()
	if err != nil {
		return err
	}
	if os.Getenv(isolatedVariable) == "" {
		if err := install(ctx, tools); err != nil {
			return fmt.Errorf("install the tools: %w", err)
		}
		return runIsolated(ctx, args)
	}
	box, err := openSandbox(tools)
	if err != nil {
		return err
	}
	defer box.close()
	return do(ctx, box)
}

func parse(args []string) (task, error) {
	if len(args) < 2 {
		return nil, errors.New(usage)
	}
	switch verb, args := args[0], args[1:]; {
	case verb == "record":
		return func(ctx context.Context, box *sandbox) error { return recordAll(ctx, box, args) }, nil
	case verb == "replan" && (len(args) == 2 || len(args) == 3):
		out := append(args, "")[2]
		return func(ctx context.Context, box *sandbox) error { return replan(ctx, box, args[0], args[1], out) }, nil
	case verb == "prove":
		return parseProve(args)
	case verb == "run":
		return func(ctx context.Context, box *sandbox) error { return box.runAttached(ctx, args) }, nil
	}
	return nil, errors.New(usage)
}

func parseProve(args []string) (task, error) {
	flags := pflag.NewFlagSet("prove", pflag.ContinueOnError)
	flags.Usage = func() {}
	jobs := flags.Int("jobs", 2, "")
	if err := flags.Parse(args); err != nil || flags.NArg() < 2 || *jobs < 1 {
		return nil, errors.Join(err, errors.New(usage))
	}
	binary, err := exec.LookPath(flags.Arg(0))
	if err != nil {
		return nil, err
	}
	folders, err := findCases(flags.Args()[1:])
	return func(ctx context.Context, box *sandbox) error {
		return prover{box: box, binary: binary}.proveAll(ctx, folders, *jobs)
	}, err
}

// command is asked to end when the context does, so that it can stop its own children, and is killed only later.
func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	c := exec.CommandContext(ctx, program, args...)
	c.Cancel = func() error { return c.Process.Signal(os.Interrupt) }
	c.WaitDelay = 15 * time.Second
	return c
}

func attached(ctx context.Context, program string, args ...string) *exec.Cmd {
	c := command(ctx, program, args...)
	c.Stdin, c.Stdout, c.Stderr = os.Stdin, os.Stdout, os.Stderr
	return c
}
