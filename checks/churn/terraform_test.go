package churn_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"steadyplan/checks"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/internal/need"
)

// workspace is a root module on disk with a local state, run by the real Terraform.
type workspace struct {
	t                   *testing.T
	program, dir, state string
}

func newWorkspace(t *testing.T) *workspace {
	t.Helper()
	if testing.Short() {
		t.Skip("runs Terraform")
	}
	return &workspace{t: t, program: need.Program(t, "terraform", "tofu"), state: filepath.Join(t.TempDir(), "state")}
}

// checkOut goes on in a new folder with the files, and the same state.
func (w *workspace) checkOut(files map[string]string) {
	w.t.Helper()
	w.dir = w.t.TempDir()
	for name, text := range files {
		w.write(name, []byte(text))
	}
}

func (w *workspace) write(name string, data []byte) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		w.t.Fatal(err)
	}
}

func (w *workspace) run(args ...string) []byte {
	w.t.Helper()
	command := exec.CommandContext(w.t.Context(), w.program, args...)
	var stderr bytes.Buffer
	command.Dir, command.Stderr = w.dir, &stderr
	command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color")
	out, err := command.Output()
	if err != nil {
		w.t.Fatalf("terraform %s: %v\n%s%s", args[0], err, out, &stderr)
	}
	return out
}

func (w *workspace) apply() {
	w.t.Helper()
	w.run("get")
	w.run("apply", "-auto-approve", "-state="+w.state)
}

// plan returns the plan as JSON, and as read.
func (w *workspace) plan() ([]byte, *plan.Plan) {
	w.t.Helper()
	saved := filepath.Join(w.t.TempDir(), "plan")
	w.run("get")
	w.run("plan", "-refresh=false", "-state="+w.state, "-out="+saved)
	shown := w.run("show", "-json", saved)
	plans, err := plan.Read(bytes.NewReader(shown), "plan.json")
	if err != nil {
		w.t.Fatal(err)
	}
	plans[0].Root = "."
	return shown, plans[0]
}

// fix applies the fixes of all findings, notices too, and returns the findings and how many files changed.
func (w *workspace) fix(request checks.Request) ([]finding.Finding, int) {
	w.t.Helper()
	request.Head = os.DirFS(w.dir)
	findings := review(w.t, request)
	files, err := edit.Apply(request.Head, fixesOf(findings)...)
	if err != nil {
		w.t.Fatal(err)
	}
	for name, data := range files {
		w.write(name, data)
	}
	return findings, len(files)
}

func review(t testing.TB, request checks.Request) []finding.Finding {
	t.Helper()
	request.Rules = ownRules
	report := checks.Run(request)
	for _, problem := range report.Problems {
		t.Error(problem)
	}
	return report.Findings
}

func fixesOf(findings []finding.Finding) []*finding.Fix {
	var fixes []*finding.Fix
	for _, f := range findings {
		fixes = append(fixes, f.Fix)
	}
	return fixes
}
