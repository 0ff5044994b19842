package worktree_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/internal/worktree"
)

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		files[entry.Name()] = string(data)
	}
	return files
}

func checkout(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.tf"), []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestWriteThenRestore(t *testing.T) {
	dir := checkout(t)
	written, err := worktree.Write(dir, map[string][]byte{"a.tf": []byte("new"), "b.tf": []byte("made")})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]string{"a.tf": "new", "b.tf": "made"}, contents(t, dir)); diff != "" {
		t.Error(diff)
	}
	if info, err := os.Stat(filepath.Join(dir, "a.tf")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the mode changed: %v, %v", info, err)
	}
	if err := written.Restore(); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]string{"a.tf": "old"}, contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestOneBadFileWritesNone(t *testing.T) {
	for _, bad := range []string{"missing/z.tf", "z/../../outside.tf"} {
		dir := checkout(t)
		if _, err := worktree.Write(dir, map[string][]byte{"a.tf": []byte("new"), bad: nil}); err == nil {
			t.Errorf("%s was written", bad)
		}
		if diff := cmp.Diff(map[string]string{"a.tf": "old"}, contents(t, dir)); diff != "" {
			t.Error(diff)
		}
	}
}
