// Package need lets a test ask for something beyond Go. Where that is missing the test skips, and under CI=true it fails.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of the first of the programs that is on PATH.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, names[0]+" on PATH")
	return ""
}

// Path returns the file or folder that an environment variable names.
func Path(t testing.TB, variable string) string {
	t.Helper()
	path := os.Getenv(variable)
	if _, err := os.Stat(path); err != nil {
		missing(t, "a path in $"+variable)
	}
	return path
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s, and may not skip in CI", what)
	}
	t.Skipf("this test needs %s; .ci/run installs it", what)
}
