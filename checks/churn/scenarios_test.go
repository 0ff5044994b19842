package churn_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/rogpeppe/go-internal/txtar"

	"steadyplan/checks"
	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// alternative matches «before¦after», by which one text holds both sides of a change.
var alternative = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

// TestScenarios has Terraform judge the fixes for ways of writing HCL, and compares the fixed files with golden ones.
func TestScenarios(t *testing.T) {
	names, _ := filepath.Glob("testdata/scenarios/*.txtar")
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			w := newWorkspace(t)
			w.checkOut(side(archive, "$1"))
			w.apply()
			request := checks.Request{Base: os.DirFS(w.dir)}
			w.checkOut(side(archive, "$2"))
			unfixedJSON, unfixed := w.plan()
			request.Plans = []*plan.Plan{unfixed}

			findings, _ := w.fix(request)
			golden(t, strings.TrimSuffix(name, ".txtar")+".golden", describe(findings))
			if _, changed := w.fix(request); changed > 0 {
				t.Errorf("a second fix with the same plan changed %d files", changed)
			}
			w.run("fmt", "-check", "-diff", "-recursive")
			fixedJSON, fixed := w.plan()
			counts := fixed.Counts()
			got := fmt.Sprintf("after: %d to create, %d to destroy", counts.Create, counts.Delete)
			if !strings.Contains(string(archive.Comment), got) || counts.Update > 0 {
				t.Errorf("%s, %d to update; want\n%s", got, counts.Update, archive.Comment)
			}
			if diff := cmp.Diff(outputs(t, unfixedJSON), outputs(t, fixedJSON)); diff != "" {
				t.Errorf("the fixes changed outputs:\n%s", diff)
			}
		})
	}
}

func side(archive *txtar.Archive, choice string) map[string]string {
	files := map[string]string{}
	for _, file := range archive.Files {
		text := alternative.ReplaceAll(file.Data, []byte(choice))
		if strings.HasSuffix(file.Name, ".tf") {
			text = hclwrite.Format(text)
		}
		files[file.Name] = string(text)
	}
	return files
}

// describe lists the findings' advice, and each fix once.
func describe(findings []finding.Finding) string {
	var text strings.Builder
	shown := map[*finding.Fix]bool{nil: true}
	for _, f := range findings {
		fmt.Fprintf(&text, "# %s %s:%d\n# %s\n# %s\n", f.Rule, f.File, f.Line, f.Summary, f.Advice)
		if !shown[f.Fix] {
			shown[f.Fix] = true
			fmt.Fprintf(&text, "# Fix: %s\n%s", f.Fix.Title, f.Fix.Patch)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(name)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; -update rewrites it:\n%s", name, diff)
	}
}

// A source given as an absolute path is installed as a package, as one from a registry is.
func TestShiftInDownloadedModuleRenamesItsCall(t *testing.T) {
	w := newWorkspace(t)
	w.checkOut(map[string]string{"main.tf": `variable "names" {}

resource "terraform_data" "shared" {}

moved {
  from = terraform_data.former
  to   = terraform_data.node
}

resource "terraform_data" "node" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
}
`})
	call := "module \"nodes\" {\n  source = " + addrs.Quote(w.dir) + "\n  names  = [%s]\n}\n"
	w.checkOut(map[string]string{"main.tf": fmt.Sprintf(call, `"a", "b", "c"`)})
	w.apply()
	w.checkOut(map[string]string{"main.tf": fmt.Sprintf(call, `"a", "c"`)})
	_, unfixed := w.plan()
	w.fix(checks.Request{Plans: []*plan.Plan{unfixed}})
	if _, fixed := w.plan(); fixed.Counts() != (plan.Counts{Delete: 1}) {
		t.Errorf("after the fix: %+v, want one to destroy", fixed.Counts())
	}
}
