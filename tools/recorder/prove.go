package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// prover lets Terraform judge the fixes of a built steadyplan.
type prover struct {
	box    *sandbox
	binary string
}

// proveAll prints each case's faults as it ends, and fails if there are any.
func (p prover) proveAll(ctx context.Context, folders []string, jobs int) error {
	var (
		group        errgroup.Group
		lock         sync.Mutex
		wrong, fixed int
	)
	group.SetLimit(jobs)
	for _, folder := range folders {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			edited, faults, err := p.prove(ctx, folder)
			if err != nil {
				faults = append(faults, err.Error())
			}
			lock.Lock()
			defer lock.Unlock()
			for _, fault := range faults {
				fmt.Printf("%s: %s\n", folder, fault)
			}
			wrong += min(len(faults), 1)
			if edited {
				fixed++
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Printf("%d of %d cases right; %d had a fix\n", len(folders)-wrong, len(folders), fixed)
	if wrong > 0 {
		return fmt.Errorf("%d wrong", wrong)
	}
	return nil
}

// prove fixes a case as the command line sees it, and then as the bot does, since packing hides values that a fix may need.
func (p prover) prove(ctx context.Context, folder string) (edited bool, faults []string, err error) {
	c, err := loadCase(folder)
	if err != nil {
		return false, nil, err
	}
	plans := &replanner{box: p.box, c: c}
	if edited, faults, err = p.proveOnce(ctx, plans, false); err != nil {
		return edited, faults, err
	}
	editedPacked, faultsPacked, err := p.proveOnce(ctx, plans, true)
	for _, fault := range faultsPacked {
		if !slices.Contains(faults, fault) {
			faults = append(faults, "packed: "+fault)
		}
	}
	if err != nil {
		err = fmt.Errorf("packed: %w", err)
	}
	return edited || editedPacked, faults, err
}

func (p prover) proveOnce(ctx context.Context, plans *replanner, pack bool) (edited bool, faults []string, err error) {
	c := plans.c
	scratch, err := os.MkdirTemp(p.box.scratch, "")
	if err != nil {
		return false, nil, err
	}
	defer os.RemoveAll(scratch)
	k, err := newCheckout(c, p.binary, scratch, pack)
	if err != nil {
		return false, nil, err
	}
	expected, changed, err := applyFixes(ctx, k)
	if err != nil {
		return false, nil, err
	}
	if len(changed) == 0 {
		if !c.FixOptional && slices.ContainsFunc(c.plans, func(spec *planSpec) bool { return spec.AfterFix != nil }) {
			faults = []string{"fix changed nothing"}
		}
		return false, faults, nil
	}
	faults, err = judge(ctx, plans, k, expected, changed)
	return true, faults, err
}

// applyFixes returns the findings of the rules that the case expects, and the files that fix changed.
func applyFixes(ctx context.Context, k *checkout) (expected []finding, changed []string, err error) {
	var files []string
	for _, spec := range k.plans {
		files = append(files, k.recorded(spec))
	}
	args, err := k.planArgs(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	findings, err := k.check(ctx, args)
	if err != nil {
		return nil, nil, err
	}
	expected = slices.DeleteFunc(findings, func(f finding) bool { return k.own().expected(f.Rule) == 0 })
	if changed, err = k.fix(ctx, args); err != nil || len(changed) > 0 || len(expected) == 0 {
		return expected, changed, err
	}
	// Notices are fixed only on request.
	for _, f := range expected {
		args = append(args, "--rule", f.Rule)
	}
	changed, err = k.fix(ctx, args)
	return expected, changed, err
}

func judge(ctx context.Context, plans *replanner, k *checkout, expected []finding, changed []string) ([]string, error) {
	faults := editFaults(k.testCase, os.DirFS(k.repo), changed)
	var files []string
	for i, spec := range k.plans {
		result, err := plans.plan(ctx, spec, k.repo)
		if err != nil {
			return faults, err
		}
		more, err := planFaults(k.testCase, spec, result)
		faults = append(faults, more...)
		if err != nil {
			return faults, err
		}
		files = append(files, filepath.Join(k.scratch, fmt.Sprintf("replanned-%d.json", i)))
		if err := os.WriteFile(files[i], result.json, 0o644); err != nil {
			return faults, err
		}
	}
	if len(faults) > 0 {
		return faults, nil
	}
	if k.own().AfterFix != nil {
		left, err := findingsOn(ctx, k, files)
		if err != nil {
			return nil, err
		}
		faults = leftoverFaults(expected, left)
	}
	if k.NextEdit == nil {
		return faults, nil
	}
	more, err := tryNextEdit(ctx, plans, k)
	return append(faults, more...), err
}

// findingsOn checks the fixed source with its new plans.
func findingsOn(ctx context.Context, k *checkout, files []string) ([]finding, error) {
	if err := copyTree(k.repo, k.runner); err != nil {
		return nil, err
	}
	args, err := k.planArgs(ctx, files)
	if err != nil {
		return nil, err
	}
	return k.check(ctx, args)
}

func tryNextEdit(ctx context.Context, plans *replanner, k *checkout) ([]string, error) {
	edit, file := k.NextEdit, filepath.Join(k.repo, k.NextEdit.File)
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	before, after, found := strings.Cut(string(text), edit.After)
	if !found {
		return []string{"the fix rewrote the line of next_edit: " + edit.After}, nil
	}
	if err := os.WriteFile(file, []byte(before+edit.After+"\n"+edit.Add+after), 0o644); err != nil {
		return nil, err
	}
	result, err := plans.plan(ctx, k.own(), k.repo)
	if err != nil || result.log == nil {
		return nil, err
	}
	return []string{"after the fix, next_edit breaks the plan: " + errorsIn(result.log)}, nil
}
