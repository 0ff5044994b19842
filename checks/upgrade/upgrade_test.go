package upgrade_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/internal/need"
)

var update = flag.Bool("update", false, "write each scenario's report")

// scenario is a release of a module, as a txtar archive:
//
//	base/NAME, head/NAME   the module before and after; any other NAME.tf is in both
//	inputs                 a user's arguments, with which real Terraform judges the report and the fix
//	report                 the findings, their patches and the releases
type scenario struct {
	path       string
	archive    *txtar.Archive
	base, head fstest.MapFS
	notes      map[string]string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func forEachScenario(t *testing.T, test func(*testing.T, scenario)) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("found no scenarios")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		check(t, err)
		s := scenario{path, archive, fstest.MapFS{}, fstest.MapFS{}, map[string]string{}}
		for _, file := range archive.Files {
			switch side, name, _ := strings.Cut(file.Name, "/"); {
			case side == "base":
				s.base[name] = &fstest.MapFile{Data: file.Data}
			case side == "head":
				s.head[name] = &fstest.MapFile{Data: file.Data}
			case strings.HasSuffix(file.Name, ".tf"):
				s.base[file.Name], s.head[file.Name] = &fstest.MapFile{Data: file.Data}, &fstest.MapFile{Data: file.Data}
			default:
				s.notes[file.Name] = string(file.Data)
			}
		}
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) { test(t, s) })
	}
}

// review returns the report on a head, and that head with the fixes applied, or nil if there is none.
func (s scenario) review(t *testing.T, head fstest.MapFS) (*checks.Report, fstest.MapFS) {
	report := checks.Run(checks.Request{OnlyModules: true, Head: head, Base: s.base, Config: config.Default()})
	if len(report.Problems) > 0 {
		t.Fatal(report.Problems)
	}
	var fixes []*finding.Fix
	for _, f := range report.Findings {
		fixes = append(fixes, f.Fix)
	}
	files, err := edit.Apply(head, fixes...)
	if check(t, err); len(files) == 0 {
		return report, nil
	}
	fixed := maps.Clone(head)
	for name, data := range files {
		fixed[name] = &fstest.MapFile{Data: data}
	}
	return report, fixed
}

func render(report *checks.Report) string {
	var text strings.Builder
	for _, f := range report.Findings {
		fmt.Fprintf(&text, "%s:%d %s: %s\n", f.File, f.Line, f.Rule, f.Message())
		if f.Fix != nil {
			text.WriteString(f.Fix.Patch)
		}
	}
	for _, module := range report.Modules {
		fmt.Fprintf(&text, "%s is %s\n%s", module.Path, module.Release, module.Guide)
	}
	return text.String()
}

func TestScenarios(t *testing.T) {
	forEachScenario(t, func(t *testing.T, s scenario) {
		report, fixed := s.review(t, s.head)
		if *update {
			s.archive.Files[len(s.archive.Files)-1] = txtar.File{Name: "report", Data: []byte(render(report))}
			check(t, os.WriteFile(s.path, txtar.Format(s.archive), 0o644))
		} else if diff := cmp.Diff(s.notes["report"], render(report)); diff != "" {
			t.Errorf("report (-want +got):\n%s", diff)
		}
		if fixed != nil {
			if again, more := s.review(t, fixed); more != nil {
				t.Errorf("a second run has more to fix:\n%s", render(again))
			}
		}
	})
}

func warnsOfLoss(report *checks.Report) bool {
	return strings.Contains(render(report), " breaking-upgrade: ")
}

func TestTerraformDestroysJustWhereTheReportSays(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Terraform")
	}
	forEachScenario(t, func(t *testing.T, s scenario) {
		inputs, judged := s.notes["inputs"]
		if !judged {
			return
		}
		t.Parallel()
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte("module \"m\" {\n  source = \"./m\"\n"+inputs+"}\n"), 0o644))
		run := func(module fstest.MapFS, args ...string) (output []byte) {
			check(t, os.RemoveAll(filepath.Join(dir, "m")))
			check(t, os.CopyFS(filepath.Join(dir, "m"), module))
			for _, args := range [][]string{{"get"}, args} {
				command := exec.CommandContext(t.Context(), need.Program(t, "terraform"), append(args, "-no-color")...)
				command.Dir, command.Env = dir, append(os.Environ(), "CHECKPOINT_DISABLE=1")
				var err error
				if output, err = command.CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, output)
				}
			}
			return output
		}
		run(s.base, "apply", "-auto-approve")
		for head := s.head; head != nil; {
			report, fixed := s.review(t, head)
			plan := string(run(head, "plan"))
			if destroys := strings.Contains(plan, "Plan: ") && !strings.Contains(plan, " 0 to destroy"); destroys != warnsOfLoss(report) {
				t.Fatalf("the report:\n%s\nthe plan:\n%s", render(report), plan)
			}
			head = fixed
		}
	})
}
