package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

// checkout is a copy of a case's head/, on which steadyplan is run as a user would.
type checkout struct {
	*testCase
	binary, scratch string
	// repo is what fix edits. runner is where plans are packed, and so always has the downloaded modules.
	repo, runner string
	packed       bool
}

type finding struct {
	Rule, Severity string
	Fix            *struct{}
}

func newCheckout(c *testCase, binary, scratch string, pack bool) (*checkout, error) {
	k := &checkout{
		testCase: c, binary: binary, scratch: scratch, repo: filepath.Join(scratch, "repo"), runner: filepath.Join(scratch, "runner"),
		packed: pack || len(c.plans) > 1, // Only a packed plan can name its own root.
	}
	for _, dir := range []string{k.repo, k.runner} {
		if err := copyTree(c.path("head"), dir); err != nil {
			return nil, err
		}
		if exists(c.path("downloaded")) && (dir == k.runner || !pack) {
			if err := copyTree(c.path("downloaded"), filepath.Join(dir, c.own().Root, ".terraform", "modules")); err != nil {
				return nil, err
			}
		}
	}
	return k, nil
}

// planArgs returns the arguments that give check or fix these files, of which there is one for each of the case's plans.
func (k *checkout) planArgs(ctx context.Context, files []string) ([]string, error) {
	var args []string
	for i, spec := range k.plans {
		if k.NoPlan && spec == k.own() {
			continue
		}
		flags := []string{"--root", spec.Root}
		for _, varFile := range spec.planArgsWith("-var-file=") {
			flags = append(flags, "-"+varFile)
		}
		if !k.packed {
			args = slices.Concat(args, flags, []string{files[i]})
			continue
		}
		out := filepath.Join(k.scratch, fmt.Sprintf("packed-%d.json", i))
		if _, err := k.run(ctx, "pack", append(flags, "--dir", k.runner, "--name", spec.Label, "--out", out, files[i])); err != nil {
			return nil, err
		}
		args = append(args, out)
	}
	if base := k.path("base"); exists(base) {
		args = append(args, "--base", base)
	}
	return append(args, "--dir", k.repo), nil
}

func (k *checkout) check(ctx context.Context, planArgs []string) ([]finding, error) {
	out, err := k.run(ctx, "check", append([]string{"--format", "json"}, planArgs...))
	if err != nil {
		return nil, err
	}
	var report struct{ Findings []finding }
	if err := json.NewDecoder(bytes.NewReader(out)).Decode(&report); err != nil {
		return nil, fmt.Errorf("steadyplan check gave no report: %w\n%s", err, out)
	}
	return report.Findings, nil
}

// fix returns the files that it changed.
func (k *checkout) fix(ctx context.Context, args []string) ([]string, error) {
	before, err := readTree(os.DirFS(k.repo))
	if err != nil {
		return nil, err
	}
	if _, err := k.run(ctx, "fix", args); err != nil {
		return nil, err
	}
	after, err := readTree(os.DirFS(k.repo))
	return after.changedSince(before), err
}

func (k *checkout) run(ctx context.Context, verb string, args []string) ([]byte, error) {
	const findingsBlock = 2
	out, err := output(ctx, "", nil, k.binary, append([]string{verb}, args...)...)
	var exit *exec.ExitError
	// A Go program that panics exits with 2 as well.
	if err == nil || errors.As(err, &exit) && exit.ExitCode() == findingsBlock && !goCrash.Match(out) {
		return out, nil
	}
	out = bytes.TrimSpace(out)
	if !goCrash.Match(out) {
		out = out[bytes.LastIndexByte(out, '\n')+1:] // The complaint, without the report before it.
	}
	return nil, fmt.Errorf("steadyplan %s: %w: %s", verb, err, out)
}

var goCrash = regexp.MustCompile(`(?m)^(panic|fatal error): `)
