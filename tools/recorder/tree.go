package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// tree is the files of a folder, by their paths in it.
type tree map[string][]byte

// leftovers are what tools leave in a repository.
var leftovers = []string{".git", ".terraform", ".terragrunt-cache"}

// readTree reads all files, but for those in folders of the names to skip.
func readTree(folder fs.FS, skip ...string) (tree, error) {
	files := tree{}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(skip, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir():
			files[name], err = fs.ReadFile(folder, name)
		}
		return err
	})
	return files, err
}

func (t tree) write(folder string) error {
	for name, data := range t {
		if err := writeFile(filepath.Join(folder, name), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// changedSince returns the files that are new, edited or gone, in order.
func (t tree) changedSince(before tree) []string {
	var changed []string
	for name, data := range t {
		if old, ok := before[name]; !ok || !bytes.Equal(old, data) {
			changed = append(changed, name)
		}
	}
	for name := range before {
		if _, ok := t[name]; !ok {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// copyTree copies a folder without its leftovers. The copy can be written to, even if the original cannot.
func copyTree(from, to string) error {
	files, err := readTree(os.DirFS(from), leftovers...)
	if err != nil {
		return fmt.Errorf("copy %s: %w", from, err)
	}
	return files.write(to)
}

func writeFile(name string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, data, mode)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
