package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"steadyplan/tools/internal/plugin/plugintest"
)

// asRecorder makes the test program the recorder, which has to be a program: Terraform starts it again as the shim.
const asRecorder = "RECORDER_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asRecorder) != "" {
		main()
		return
	}
	m.Run()
}

// recorder runs a command line, and returns all that it printed.
func recorder(t *testing.T, args ...string) (string, error) {
	t.Helper()
	plugintest.NeedRecorder(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	c := exec.CommandContext(t.Context(), self, args...)
	c.Env = append(os.Environ(), asRecorder+"=1")
	out, err := c.CombinedOutput()
	return string(out), err
}

type files = map[string]string

func folderOf(t *testing.T, texts files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range texts {
		if err := writeFile(filepath.Join(dir, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// recordedCase writes a case and records it.
func recordedCase(t *testing.T, texts files) string {
	t.Helper()
	dir := folderOf(t, texts)
	if out, err := recorder(t, "record", dir); err != nil {
		t.Fatalf("record: %v\n%s", err, out)
	}
	return dir
}

func textIn(t *testing.T, parts ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(parts...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAWrongCommandLineGivesTheUsage(t *testing.T) {
	for _, line := range []string{"", "record", "play case", "replan case", "prove true", "prove true case --jobs 0", "prove true case --fast"} {
		if _, err := parse(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), "usage:") {
			t.Errorf("%q gives %v", line, err)
		}
	}
}

func TestRunKeepsTheUsersSettingsOutAndPassesOnTheExitCode(t *testing.T) {
	t.Setenv("TF_VAR_name", "mine")
	t.Setenv("AWS_ACCESS_KEY_ID", "mine")
	out, err := recorder(t, "run", "sh", "-c", `echo "[$TF_VAR_name] [$AWS_ACCESS_KEY_ID]"; exit 3`)
	if out != "[] [offline]\n" || err == nil || err.Error() != "exit status 3" {
		t.Errorf("got %q and %v", out, err)
	}
}
