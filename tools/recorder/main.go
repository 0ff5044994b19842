// Command recorder records test cases with real Terraform and real providers, and no cloud. See README.md.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
)

const usage = `usage:
  recorder record CASE             apply base/, plan head/, write terraform.tfstate and plan.json (or plan.log)
  recorder replan CASE DIR [OUT]   plan DIR, a changed copy of head/, on the case's state; print the actions
  recorder run COMMAND...          run a command, such as terraform providers schema -json, with the offline providers`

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
	leastArguments := map[string]int{"record": 2, "replan": 3, "run": 2}
	if len(args) == 0 || leastArguments[args[0]] == 0 || len(args) < leastArguments[args[0]] {
		return errors.New(usage)
	}
	home, err := cacheFolder()
	if err != nil {
		return err
	}
	if !isolated() {
		if err := install(home); err != nil {
			return fmt.Errorf("install the tools: %w", err)
		}
		return runIsolated(args)
	}
	if err := pretendCloud(home); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "recorder-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	switch args[0] {
	case "record":
		return record(args[1], scratch)
	case "replan":
		return replan(args[1], args[2], append(args, "")[3], scratch)
	default:
		return attached(args[1], args[2:]...).Run()
	}
}

func attached(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	return command
}
