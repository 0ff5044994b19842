package inputs_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/inputs"
	"steadyplan/checks/plan"
)

var update = flag.Bool("update", false, "record each scenario's log with Terraform, and write its findings")

// scenario is a pull request in a txtar archive. Beside the head's files it holds:
//
//	base/NAME   a file as it was before, if it differs; empty if it is new
//	args        more arguments for terraform plan
//	log         Terraform's errors, if the plan fails
//	findings    what the rules report, with their patches
//
// A comment "want RULE" marks each line that a finding points at, in the files that can have comments.
type scenario struct {
	path       string
	archive    *txtar.Archive
	head, base fstest.MapFS
	notes      map[string]string
}

func forEachScenario(t *testing.T, test func(*testing.T, *scenario)) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("found no scenarios")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) { test(t, load(t, path)) })
	}
}

func load(t *testing.T, path string) *scenario {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	check(t, err)
	s := &scenario{path: path, archive: archive, head: fstest.MapFS{}, base: fstest.MapFS{}, notes: map[string]string{}}
	for _, file := range archive.Files {
		if name, old := strings.CutPrefix(file.Name, "base/"); old {
			s.base[name] = &fstest.MapFile{Data: file.Data}
		} else if strings.Contains(name, ".") {
			s.head[name] = &fstest.MapFile{Data: file.Data}
		} else {
			s.notes[name] = string(file.Data)
		}
	}
	for name, file := range s.head {
		if s.base[name] == nil {
			s.base[name] = file
		}
	}
	maps.DeleteFunc(s.base, func(_ string, file *fstest.MapFile) bool { return len(file.Data) == 0 })
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *scenario) note(t *testing.T, name, text string) {
	s.notes[name] = text
	s.archive.Files = slices.DeleteFunc(s.archive.Files, func(file txtar.File) bool { return file.Name == name })
	if text != "" {
		s.archive.Files = append(s.archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	check(t, os.WriteFile(s.path, txtar.Format(s.archive), 0o644))
}

func logged(log string) *plan.Plan {
	return &plan.Plan{Root: ".", Failed: log != "", Diagnostics: plan.ParseLog([]byte(log))}
}

func review(t testing.TB, head, base fstest.MapFS, plans ...*plan.Plan) []finding.Finding {
	t.Helper()
	request := checks.Request{Plans: plans, Head: head, Config: config.Default(), Rules: inputs.Rules}
	if base != nil {
		request.Base = base
	}
	report := checks.Run(request)
	if len(report.Problems) > 0 {
		t.Fatal(report.Problems)
	}
	return report.Findings
}

func render(findings []finding.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s:%d %s %s: %s\n", f.File, f.Line, f.Severity, f.Rule, f.Message())
		if f.Fix != nil {
			text.WriteString(f.Fix.Patch)
		}
	}
	return text.String()
}

// fixed returns the head with every fix applied, or nil if there is none.
func fixed(t *testing.T, head fstest.MapFS, findings []finding.Finding) fstest.MapFS {
	var fixes []*finding.Fix
	for _, f := range findings {
		fixes = append(fixes, f.Fix)
	}
	files, err := edit.Apply(head, fixes...)
	if check(t, err); len(files) == 0 {
		return nil
	}
	head = maps.Clone(head)
	for name, data := range files {
		head[name] = &fstest.MapFile{Data: data}
	}
	return head
}

func TestScenarios(t *testing.T) {
	forEachScenario(t, func(t *testing.T, s *scenario) {
		if *update && s.runsOffline() {
			s.note(t, "log", errorLines(s.plan(t, s.head, "-json")))
		}
		findings := review(t, s.head, s.base, logged(s.notes["log"]))
		text := render(findings)
		if *update {
			s.note(t, "findings", text)
		}
		if diff := cmp.Diff(s.notes["findings"], text); diff != "" {
			t.Errorf("findings (-want +got):\n%s", diff)
		}
		if strings.Contains(text, "hunter2") {
			t.Errorf("a secret is repeated:\n%s", text)
		}
		s.checkMarks(t, findings)
		if head := fixed(t, s.head, findings); head != nil {
			if again := review(t, head, s.base, logged(s.notes["log"])); fixed(t, head, again) != nil {
				t.Errorf("a second run has more to fix:\n%s", render(again))
			}
		}
	})
}

func (s *scenario) checkMarks(t *testing.T, findings []finding.Finding) {
	want, got := map[string]bool{}, map[string]bool{}
	for name, file := range s.head {
		for i, line := range strings.Split(string(file.Data), "\n") {
			_, rules, _ := strings.Cut(line, "# want ")
			for _, rule := range strings.Fields(rules) {
				want[fmt.Sprintf("%s:%d %s", name, i+1, rule)] = true
			}
		}
	}
	for _, f := range findings {
		if !strings.HasSuffix(f.File, ".json") {
			got[fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Rule)] = true
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("marked lines (-want +got):\n%s", diff)
	}
}
