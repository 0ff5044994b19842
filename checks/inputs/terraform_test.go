package inputs_test

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"steadyplan/internal/need"
)

func TestScenariosWithRealTerraform(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Terraform")
	}
	forEachScenario(t, func(t *testing.T, s *scenario) {
		if !s.runsOffline() {
			t.Skip("needs a cloud provider")
		}
		t.Parallel()
		findings := review(t, s.head, s.base, logged(s.plan(t, s.head)))
		if diff := cmp.Diff(s.notes["findings"], render(findings)); diff != "" {
			t.Errorf("findings from the text log (-want +got):\n%s", diff)
		}
		if head := fixed(t, s.head, findings); head != nil {
			if log := s.plan(t, head, "-no-color"); log != "" {
				t.Errorf("the plan fails after the fix:\n%s", log)
			}
			if s.notes["log"] == "" && s.changes(t, head) != s.changes(t, s.head) {
				t.Errorf("the fix changes a sound plan to:\n%s", s.changes(t, head))
			}
		}
	})
}

func (s *scenario) runsOffline() bool { return !s.uses("google") }

func (s *scenario) uses(provider string) bool {
	return bytes.Contains(txtar.Format(s.archive), []byte(`resource "`+provider+"_"))
}

// plan returns the output of a plan that fails, and "" for one that succeeds.
func (s *scenario) plan(t *testing.T, files fstest.MapFS, args ...string) string {
	if output, ok := s.runPlan(t, files, args...); !ok {
		return output
	}
	return ""
}

// changes returns what a plan prints, with every value of every resource.
func (s *scenario) changes(t *testing.T, files fstest.MapFS) string {
	output, _ := s.runPlan(t, files, "-no-color")
	return output
}

func (s *scenario) runPlan(t *testing.T, files fstest.MapFS, args ...string) (output string, ok bool) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, files))
	// If either fails, so does the plan.
	if s.uses("tls") {
		run(t, dir, "init", "-plugin-dir="+need.Path(t, "STEADYPLAN_TEST_TLS_PLUGINS"))
	} else {
		run(t, dir, "get")
	}
	return run(t, dir, slices.Concat([]string{"plan", "-input=false"}, args, strings.Fields(s.notes["args"]))...)
}

func run(t *testing.T, dir string, args ...string) (output string, ok bool) {
	command := exec.CommandContext(t.Context(), need.Program(t, "terraform"), args...)
	command.Dir, command.Env = dir, append(os.Environ(), "CHECKPOINT_DISABLE=1")
	text, err := command.CombinedOutput()
	return string(text), err == nil
}

// errorLines keeps the errors of a stream, without their times.
func errorLines(stream string) string {
	var lines []string
	for line := range strings.Lines(stream) {
		if _, rest, ok := strings.Cut(line, `"diagnostic":{"severity":"error"`); ok {
			lines = append(lines, `{"@level":"error","diagnostic":{"severity":"error"`+rest)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
