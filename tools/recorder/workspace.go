package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
)

const stateFile = "terraform.tfstate"

// answers are templates by resource type and attribute, for the values that a plan leaves unknown.
type answers map[string]map[string]string

// recipe is the part of case.json that says how to record.
type recipe struct {
	Root             string   `json:"root"`
	Tool             string   `json:"tool"`
	PlanArgs         []string `json:"plan_args"`
	Taint            []string `json:"taint"`
	Cloud            answers  `json:"cloud"`
	KeepErroredPlan  bool     `json:"keep_errored_plan"`
	BaseNeverSettles bool     `json:"base_never_settles"`
}

// workspace is a scratch copy of one side of a case.
type workspace struct {
	recipe
	dir string
	env []string
}

// openWorkspace copies the source, gives it the case's state if there is one, and initialises it.
func openWorkspace(folder, source, scratch string) (*workspace, error) {
	w := &workspace{recipe: recipe{Root: ".", Tool: "terraform"}}
	data, err := os.ReadFile(filepath.Join(folder, "case.json"))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &w.recipe); err != nil {
		return nil, fmt.Errorf("case.json: %w", err)
	}
	all, err := withCommonAnswers(w.Cloud)
	if err != nil {
		return nil, err
	}
	top, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(top, os.DirFS(source)); err != nil {
		return nil, err
	}
	w.dir, w.env = filepath.Join(top, w.Root), append(os.Environ(), "RECORDER_ANSWERS="+string(all))
	if err := copyFile(filepath.Join(folder, stateFile), filepath.Join(w.dir, stateFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	_, _ = w.run("init", "-no-color") // A broken configuration fails again in the plan, which reports it.
	return w, nil
}

func withCommonAnswers(own answers) ([]byte, error) {
	var all answers
	if err := json.Unmarshal(commonAnswers, &all); err != nil {
		return nil, fmt.Errorf("answers.json: %w", err)
	}
	for pattern, templates := range own {
		if all[pattern] == nil {
			all[pattern] = map[string]string{}
		}
		maps.Copy(all[pattern], templates)
	}
	return json.Marshal(all)
}

// run returns the tool's standard output, with its standard error added when it fails.
func (w *workspace) run(args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	command := exec.Command(w.Tool, args...)
	command.Dir, command.Env, command.Stderr = w.dir, w.env, &complaints
	out, err := command.Output()
	if err != nil {
		out = append(out, complaints.Bytes()...)
		return out, fmt.Errorf("%s %s: %w\n%s", w.Tool, args[0], err, out)
	}
	return out, nil
}

// plan returns the plan's JSON, or on failure the log with the error.
func (w *workspace) plan(keepErrored bool) ([]byte, error) {
	log, err := w.run(append([]string{"plan", "-json", "-input=false", "-out=tfplan"}, w.PlanArgs...)...)
	if _, missing := os.Stat(filepath.Join(w.dir, "tfplan")); err != nil && (!keepErrored || missing != nil) {
		return log, err
	}
	return w.run("show", "-json", "tfplan")
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o644)
}
