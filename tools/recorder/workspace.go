package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// workspace is a scratch copy of one side of a case, set up for one of its plans.
type workspace struct {
	*environment
	spec *planSpec
	// The state is outside the copy and given by flag, so that neither a local backend nor Terragrunt's cache moves it.
	root, state string
	// initFailure is kept for apply, which would say only that a module is not installed, and not why.
	initFailure error
}

// openWorkspace copies the source and the recorded state, if there is one, and initialises them.
func (s *sandbox) openWorkspace(ctx context.Context, c *testCase, spec *planSpec, source string) (*workspace, error) {
	objects, err := c.objects()
	if err != nil {
		return nil, err
	}
	e, err := s.newEnvironment(c.path("registry"), spec.Cloud, objects)
	if err != nil {
		return nil, err
	}
	repo := filepath.Join(e.dir, "repo")
	w := &workspace{environment: e, spec: spec, root: filepath.Join(repo, spec.Root), state: filepath.Join(e.dir, stateFile)}
	if err := errors.Join(copyTree(source, repo), w.restoreState(c)); err != nil {
		w.close()
		return nil, err
	}
	// A broken configuration fails again in the plan, which reports it.
	if _, w.initFailure = w.run(ctx, "init", "-no-color", "-input=false", "-force-copy"); w.initFailure != nil && !refused(w.initFailure) {
		w.close()
		return nil, w.initFailure
	}
	return w, nil
}

func (w *workspace) restoreState(c *testCase) error {
	recorded := c.path(w.spec.folder, stateFile)
	if !exists(recorded) || w.spec.StateLost {
		return nil
	}
	state, err := os.ReadFile(recorded)
	if err != nil {
		return err
	}
	// Init takes no -state, and has to see the state to install a provider whose last resource is gone from the source.
	return errors.Join(os.WriteFile(w.state, state, 0o644), os.WriteFile(filepath.Join(w.root, stateFile), state, 0o644))
}

// refused tells a program's own "no" from a failure to run it.
func refused(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.Exited()
}

// output runs a program with a time limit. If it fails, its standard error is added to what it printed.
func output(ctx context.Context, dir string, variables []string, program string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	var complaints bytes.Buffer
	c := command(ctx, program, args...)
	c.Dir, c.Env, c.Stderr = dir, variables, &complaints
	out, err := c.Output()
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if err != nil {
		out = append(out, complaints.Bytes()...)
	}
	return out, err
}

func (w *workspace) run(ctx context.Context, args ...string) ([]byte, error) {
	verb := args[0]
	if w.spec.Tool == "terragrunt" {
		args = append([]string{"run", "--"}, args...)
	}
	out, err := output(ctx, w.root, w.variables, w.spec.Tool, args...)
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", w.spec.Tool, verb, err, out)
	}
	return out, err
}

// apply creates the objects, and returns their state.
func (w *workspace) apply(ctx context.Context) ([]byte, error) {
	if w.initFailure != nil {
		return nil, w.initFailure
	}
	flags := append([]string{"-no-color", "-input=false", "-state=" + w.state}, w.spec.applyArgs()...)
	if _, err := w.run(ctx, append([]string{"apply", "-auto-approve"}, flags...)...); err != nil {
		return nil, err
	}
	if !w.spec.BaseNeverSettles {
		if _, err := w.run(ctx, append([]string{"plan", "-detailed-exitcode"}, flags...)...); err != nil {
			return nil, fmt.Errorf("base/ does not plan clean after its apply: %w", err)
		}
	}
	for _, address := range w.spec.Taint {
		if _, err := w.run(ctx, "taint", "-state="+w.state, address); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(w.state)
}

// planResult is what planning gave. A plan that failed part of the way has both.
type planResult struct {
	json []byte
	// log is set only if the plan failed.
	log []byte
}

// plan makes a plan. One that fails is a result, not an error.
func (w *workspace) plan(ctx context.Context) (result planResult, err error) {
	saved := filepath.Join(w.dir, "tfplan")
	log, err := w.run(ctx, slices.Concat([]string{"plan", "-json", "-input=false", "-state=" + w.state, "-out=" + saved}, w.spec.PlanArgs)...)
	if err != nil {
		if !refused(err) {
			return result, err
		}
		result.log = append([]byte{}, log...)
		if !w.spec.KeepErroredPlan || !exists(saved) {
			return result, nil
		}
	}
	result.json, err = w.run(ctx, "show", "-json", saved)
	return result, err
}

// downloads returns the root's .terraform/modules, which Terragrunt keeps somewhere in its cache.
func (w *workspace) downloads() (modules tree, err error) {
	err = filepath.WalkDir(w.root, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, "/.terraform/modules") {
			return err
		}
		if modules, err = readTree(os.DirFS(name), leftovers...); err != nil {
			return err
		}
		return fs.SkipAll
	})
	return modules, err
}

// planCopy plans a changed copy of head/.
func (s *sandbox) planCopy(ctx context.Context, c *testCase, spec *planSpec, source string) (planResult, error) {
	w, err := s.openWorkspace(ctx, c, spec, source)
	if err != nil {
		return planResult{}, err
	}
	defer w.close()
	return w.plan(ctx)
}
