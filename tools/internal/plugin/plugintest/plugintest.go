// Package plugintest gives tests the recorder's real providers.
package plugintest

import (
	"os"
	"path/filepath"
	"testing"

	"steadyplan/tools/internal/plugin"
)

// NeedRecorder skips a test that was not started through `recorder run`. Under CI=true it fails it.
func NeedRecorder(t testing.TB) {
	t.Helper()
	if os.Getenv(plugin.FolderVariable) != "" {
		return
	}
	const how = "this test needs real providers: go run ./recorder run go test ./..."
	if os.Getenv("CI") == "true" {
		t.Fatal(how)
	}
	t.Skip(how)
}

// Program returns the program of a provider, such as "tls".
func Program(t testing.TB, name string) string {
	t.Helper()
	NeedRecorder(t)
	found, _ := filepath.Glob(filepath.Join(os.Getenv(plugin.FolderVariable), "terraform-provider-"+name+"_*"))
	if len(found) != 1 {
		t.Fatalf("the recorder has %d programs for the provider %s", len(found), name)
	}
	return found[0]
}
