package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"steadyplan/internal/need"
)

func run(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	command := exec.Command(need.Program(t, program), args...)
	command.Dir = dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", program, err, out)
	}
}

// The workflows are pointed at a local copy of the Action, so that actionlint checks it and its inputs too.
func TestWorkflowsPassActionlint(t *testing.T) {
	repository := t.TempDir()
	workflows := filepath.Join(repository, ".github", "workflows")
	if err := os.CopyFS(filepath.Join(repository, "action"), os.DirFS("action")); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{workflows, filepath.Join(repository, ".git")} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	names, _ := filepath.Glob("workflows/*.yml")
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err == nil {
			local := strings.ReplaceAll(string(data), "YOUR-ORG/steadyplan/deploy/action@main", "./action")
			err = os.WriteFile(filepath.Join(workflows, filepath.Base(name)), []byte(local), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	run(t, repository, "actionlint")
}

func TestScriptsPassShellcheck(t *testing.T) {
	run(t, "..", "shellcheck", "deploy/action/run.sh", ".ci/run")
}

func TestTheReleaseConfigIsValid(t *testing.T) {
	// goreleaser check wants a remote, which a copy of the source need not have.
	repository := t.TempDir()
	config, err := filepath.Abs("../.goreleaser.yaml")
	if err != nil {
		t.Fatal(err)
	}
	run(t, repository, "git", "init", "-q")
	run(t, repository, "git", "remote", "add", "origin", "https://example.com/owner/steadyplan")
	run(t, repository, "goreleaser", "check", config)
}
