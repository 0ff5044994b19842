package deploy_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"go.yaml.in/yaml/v3"

	"steadyplan/internal/need"
)

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	names, _ := filepath.Glob(pattern)
	if len(names) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return names
}

// ourAction matches a workflow's use of an Action of this folder.
var ourAction = regexp.MustCompile(`YOUR-ORG/steadyplan/deploy/([a-z-]+)@main`)

// The workflows are pointed at local copies of the Actions, so that actionlint checks the inputs and outputs too.
func TestWorkflowsPassActionlint(t *testing.T) {
	need.Program(t, "actionlint")
	s := newShell(t)
	for _, name := range append(glob(t, "workflows/*.yml"), glob(t, "../.github/workflows/*.yml")...) {
		s.write(".github/workflows/"+filepath.Base(name), ourAction.ReplaceAllString(read(t, name), "./$1"))
	}
	for _, name := range glob(t, "*/action.yml") {
		folder := filepath.Dir(name)
		must(t, os.CopyFS(filepath.Join(s.dir, folder), os.DirFS(folder)))
		s.write(".github/workflows/steps-of-"+folder+".yml", stepsAsWorkflow(t, name))
	}
	s.run("mkdir .git && actionlint", nil)
}

// stepsAsWorkflow makes a workflow of a composite Action, whose steps actionlint would not read.
func stepsAsWorkflow(t *testing.T, name string) string {
	t.Helper()
	var action struct {
		Inputs object
		Runs   struct{ Steps []object }
	}
	readYAML(t, name, &action)
	for input := range action.Inputs {
		action.Inputs[input] = object{"type": "string"}
	}
	workflow, err := yaml.Marshal(object{
		"on":   object{"workflow_call": object{"inputs": action.Inputs}},
		"jobs": object{"steps": object{"runs-on": "ubuntu-latest", "steps": action.Runs.Steps}},
	})
	must(t, err)
	return string(workflow)
}

func TestScriptsPassShellcheck(t *testing.T) {
	need.Program(t, "shellcheck")
	newShell(t).run(`cd "$DEPLOY/.." && shellcheck deploy/*/*.sh .ci/run`, nil)
}

func TestTheReleaseConfigIsValid(t *testing.T) {
	need.Program(t, "git")
	need.Program(t, "goreleaser")
	// goreleaser check wants a remote, which a copy of the source need not have.
	newShell(t).run(`git init -q && git remote add origin https://example.com/owner/steadyplan &&
		goreleaser check "$DEPLOY/../.goreleaser.yaml"`, nil)
}
