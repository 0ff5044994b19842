package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"steadyplan/tools/recorder/shim"
)

// What is recorded of each plan.
const stateFile, planFile, logFile = "terraform.tfstate", "plan.json", "plan.log"

// testCase is a folder with a case.json, as testdata/cases/README.md describes it.
type testCase struct {
	dir string
	// plans are the case's own plan, then its peers.
	plans []*planSpec

	NoPlan      bool      `json:"no_plan"`
	FixOptional bool      `json:"fix_optional"`
	FixTogether []string  `json:"fix_together"`
	NextEdit    *nextEdit `json:"next_edit"`
	Secrets     []string  `json:"secrets"`
}

type nextEdit struct{ File, After, Add string }

// planSpec is the keys that case.json and peer.json share: how one plan is made, and what it must be after the fix.
type planSpec struct {
	// folder holds the state and the plan. It is relative to the case.
	folder string

	Root             string       `json:"root"`
	Label            string       `json:"label"`
	Tool             string       `json:"tool"`
	PlanArgs         []string     `json:"plan_args"`
	BaseArgs         []string     `json:"base_args"`
	Taint            []string     `json:"taint"`
	Cloud            shim.Answers `json:"cloud"`
	KeepErroredPlan  bool         `json:"keep_errored_plan"`
	BaseNeverSettles bool         `json:"base_never_settles"`
	StateLost        bool         `json:"state_lost"`

	Expect    []struct{ Rule string } `json:"expect"`
	AfterFix  *afterFix               `json:"after_fix"`
	MaxDelete *int                    `json:"max_delete"`
}

type afterFix struct {
	Create, Update, Delete *int
	Replaced               []string
}

func loadCase(dir string) (*testCase, error) {
	c := &testCase{dir: dir}
	if err := readJSON(c.path("case.json"), c); err != nil {
		return nil, err
	}
	peers, _ := fs.Glob(os.DirFS(dir), "peers/*/peer.json")
	for _, file := range append([]string{"case.json"}, peers...) {
		spec := &planSpec{folder: filepath.Dir(file)}
		if err := readJSON(c.path(file), spec); err != nil {
			return nil, err
		}
		spec.Root, spec.Tool = cmp.Or(spec.Root, "."), cmp.Or(spec.Tool, "terraform")
		if !slices.Contains([]string{"terraform", "tofu", "terragrunt"}, spec.Tool) {
			return nil, fmt.Errorf("%s: the tool is %q, and not terraform, tofu or terragrunt", c.path(file), spec.Tool)
		}
		if !filepath.IsLocal(spec.Root) || !exists(c.path("head", spec.Root)) {
			return nil, fmt.Errorf("%s: the root %q is no folder of head/", c.path(file), spec.Root)
		}
		if spec.Cloud == nil && len(c.plans) > 0 {
			spec.Cloud = c.own().Cloud
		}
		c.plans = append(c.plans, spec)
	}
	return c, nil
}

// findCases returns the cases in or under the folders, each once.
func findCases(folders []string) ([]string, error) {
	var cases []string
	for _, folder := range folders {
		before := len(cases)
		err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && exists(filepath.Join(folder, name, "case.json")) {
				cases = append(cases, filepath.Join(folder, name))
				return fs.SkipDir
			}
			return err
		})
		if err != nil || len(cases) == before {
			return nil, errors.Join(fmt.Errorf("found no case.json under %s", folder), err)
		}
	}
	slices.Sort(cases)
	return slices.Compact(cases), nil
}

func (c *testCase) path(parts ...string) string { return filepath.Join(c.dir, filepath.Join(parts...)) }

func (c *testCase) own() *planSpec { return c.plans[0] }

// recorded is the file of a plan, or of its log if it failed.
func (c *testCase) recorded(spec *planSpec) string {
	if log := c.path(spec.folder, logFile); exists(log) {
		return log
	}
	return c.path(spec.folder, planFile)
}

// objects are what exists in the cloud: those of all the case's states.
func (c *testCase) objects() ([]shim.Object, error) {
	var objects []shim.Object
	for _, spec := range c.plans {
		var state struct {
			Resources []struct {
				Mode      string
				Instances []struct{ Attributes shim.Object }
			}
		}
		if err := readJSON(c.path(spec.folder, stateFile), &state); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, resource := range state.Resources {
			for _, instance := range resource.Instances {
				if resource.Mode == "managed" {
					objects = append(objects, instance.Attributes)
				}
			}
		}
	}
	return objects, nil
}

// name is for messages.
func (s *planSpec) name() string {
	if s.folder == "." {
		return "the plan"
	}
	return "the plan of " + s.folder
}

// applyArgs are the flags that base/ is applied with.
func (s *planSpec) applyArgs() []string {
	if s.BaseArgs != nil {
		return s.BaseArgs
	}
	return s.planArgsWith("-var")
}

func (s *planSpec) planArgsWith(prefix string) []string {
	return slices.DeleteFunc(slices.Clone(s.PlanArgs), func(arg string) bool { return !strings.HasPrefix(arg, prefix) })
}

// expected counts the expected findings of a rule.
func (s *planSpec) expected(rule string) (count int) {
	for _, finding := range s.Expect {
		if finding.Rule == rule {
			count++
		}
	}
	return count
}

func readJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}
