package deploy_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"steadyplan/internal/need"
)

// programs is the folder that steadyplan is built into, once for all tests.
var programs string

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "steadyplan-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(programs)
	m.Run()
}

var build = sync.OnceValue(func() error {
	if out, err := exec.Command("bash", "action/build.sh", filepath.Join(programs, "steadyplan")).CombinedOutput(); err != nil {
		return fmt.Errorf("build.sh: %w\n%s", err, out)
	}
	return nil
})

// needSteadyplan builds it as the Action does, so that the tests run what users run.
func needSteadyplan(t *testing.T, tools ...string) {
	t.Helper()
	if testing.Short() {
		t.Skip("builds steadyplan")
	}
	for _, tool := range append(tools, "bash", "git") {
		need.Program(t, tool)
	}
	must(t, build())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

func readYAML(t *testing.T, name string, into any) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(read(t, name)), into))
}

// write makes a file and its folders. Any file may be run.
func write(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(text), 0o755))
}

type env = map[string]string

// shell is where a job's steps run: an empty checkout, and an environment that has nothing of the tester's but PATH.
type shell struct {
	t   *testing.T
	dir string
	env env
}

func newShell(t *testing.T) *shell {
	t.Helper()
	need.Program(t, "bash")
	deploy, err := os.Getwd()
	must(t, err)
	return &shell{t, t.TempDir(), env{
		"PATH": programs + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME": t.TempDir(), "RUNNER_TEMP": t.TempDir(),
		"DEPLOY": deploy, "CHECKPOINT_DISABLE": "1",
		"GIT_AUTHOR_NAME": "author", "GIT_AUTHOR_EMAIL": "author@example.com",
		"GIT_COMMITTER_NAME": "author", "GIT_COMMITTER_EMAIL": "author@example.com",
	}}
}

func (s *shell) write(name, text string) {
	s.t.Helper()
	write(s.t, filepath.Join(s.dir, name), text)
}

// firstOnPath returns a new folder whose programs go before all others.
func (s *shell) firstOnPath() string {
	dir := s.t.TempDir()
	s.env["PATH"] = dir + string(os.PathListSeparator) + s.env["PATH"]
	return dir
}

// step is what a script left behind.
type step struct {
	status int
	log    string
	// written is all of $GITHUB_OUTPUT, and outputs its NAME=VALUE lines.
	written string
	outputs env
}

// try runs a script as GitHub runs a step with "shell: bash".
func (s *shell) try(script string, more env) step {
	s.t.Helper()
	output := filepath.Join(s.t.TempDir(), "output")
	write(s.t, output, "")
	variables := maps.Clone(s.env)
	variables["GITHUB_OUTPUT"] = output
	maps.Copy(variables, more)

	var log bytes.Buffer
	command := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	command.Dir, command.Stdout, command.Stderr = s.dir, &log, &log
	for name, value := range variables {
		command.Env = append(command.Env, name+"="+value)
	}
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		must(s.t, err)
	}
	result := step{command.ProcessState.ExitCode(), log.String(), read(s.t, output), env{}}
	for line := range strings.Lines(result.written) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		result.outputs[name] = value
	}
	return result
}

func (s *shell) run(script string, more env) step {
	s.t.Helper()
	return s.try(script, more).want(s.t, 0)
}

// want asks for an exit status, and for texts in the log.
func (s step) want(t *testing.T, status int, texts ...string) step {
	t.Helper()
	if s.status != status {
		t.Fatalf("exit status %d, want %d\n%s", s.status, status, s.log)
	}
	for _, text := range texts {
		if !strings.Contains(s.log, text) {
			t.Errorf("the log lacks %q:\n%s", text, s.log)
		}
	}
	return s
}

// action runs the step of a composite Action that has this id, with the inputs' defaults and the wiring of its
// action.yml. The context has the inputs that a workflow gives, as inputs.NAME, and whatever else the step reads.
func (s *shell) action(folder, id string, context env) step {
	s.t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				ID, Run string
				Env     env
			}
		}
	}
	readYAML(s.t, filepath.Join(folder, "action.yml"), &action)
	values := env{"steps.find.outputs.binary": filepath.Join(programs, "steadyplan")}
	for name, input := range action.Inputs {
		values["inputs."+name] = expand(input.Default, context)
	}
	for name, value := range context {
		if _, known := values[name]; !known && strings.HasPrefix(name, "inputs.") {
			s.t.Fatalf("%s has no %s", folder, name)
		}
		values[name] = value
	}
	for _, step := range action.Runs.Steps {
		if step.ID == id {
			variables := env{"GITHUB_ACTION_PATH": filepath.Join(s.env["DEPLOY"], folder)}
			for name, value := range step.Env {
				variables[name] = expand(value, values)
			}
			return s.try(step.Run, variables)
		}
	}
	s.t.Fatalf("%s has no step %s", folder, id)
	return step{}
}

var expression = regexp.MustCompile(`\$\{\{(.*?)\}\}`)

// expand knows the two forms of expression that our files use for values: a name, and names joined by ||.
func expand(text string, context env) string {
	return expression.ReplaceAllStringFunc(text, func(match string) string {
		for name := range strings.SplitSeq(strings.Trim(match, "${}"), "||") {
			if value := context[strings.TrimSpace(name)]; value != "" {
				return value
			}
		}
		return ""
	})
}
