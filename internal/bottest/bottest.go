// Package bottest ties the fake GitHub to a test. It is no public API.
package bottest

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"steadyplan/internal/fakegithub"
)

// GitHub starts a fake GitHub for the length of a test, which fails on any of its violations.
// A request that [Validate] refuses is one.
func GitHub(t testing.TB) *fakegithub.Server {
	t.Helper()
	return GitHubWith(t, fakegithub.Options{})
}

// GitHubWith is [GitHub] with options.
func GitHubWith(t testing.TB, opts fakegithub.Options) *fakegithub.Server {
	t.Helper()
	inspect := opts.Inspect
	opts.Inspect = func(req fakegithub.Request) error {
		if inspect == nil {
			return Validate(req)
		}
		return errors.Join(Validate(req), inspect(req))
	}
	github, err := fakegithub.Start(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		github.Close()
		for _, violation := range github.Violations() {
			t.Errorf("fake GitHub: %s", violation)
		}
	})
	return github
}

// CaseDir returns the folder of a case of testdata/cases, such as "churn/rename-resource".
func CaseDir(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "testdata", "cases", filepath.FromSlash(name))
}

// Case reads a case of testdata/cases.
func Case(t testing.TB, name string) fakegithub.Case {
	t.Helper()
	c, err := fakegithub.ReadCase(os.DirFS(CaseDir(name)))
	if err != nil {
		t.Fatalf("read the case %s: %v", name, err)
	}
	return c
}

// PlannedPull opens a case as a pull request in a repository of its own, and runs its plan workflow to success.
func PlannedPull(t testing.TB, github *fakegithub.Server, name string) *fakegithub.Pull {
	t.Helper()
	c := Case(t, name)
	pull := github.OpenCase("example/"+filepath.Base(name), c, fakegithub.PullOptions{})
	pull.Plan(c.Plan)
	return pull
}

// WriteFiles writes plain files into a new temporary folder, and returns it.
func WriteFiles(t testing.TB, files fakegithub.Files) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Eventually waits for a condition. Its deadline is generous, as it is only there to end a test that has failed.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
