package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Written remembers what a set of files held before, so that they can be put back.
type Written struct{ files []replacement }

type replacement struct {
	path     string
	staged   string
	mode     fs.FileMode
	existed  bool
	previous []byte
}

// Write gives all of the files their new contents, or none. Names are slash-separated and relative to dir.
func Write(dir string, contents map[string][]byte) (*Written, error) {
	var staged []replacement
	defer func() {
		for _, file := range staged {
			_ = os.Remove(file.staged) // It is gone already if all went well.
		}
	}()
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		file, err := inspect(dir, name)
		if err == nil && slices.ContainsFunc(staged, func(other replacement) bool { return other.path == file.path }) {
			err = errors.New("it is linked to another file that a fix changes")
		}
		if err == nil {
			file.staged, err = stage(file, contents[name])
		}
		if err != nil {
			return nil, fmt.Errorf("cannot write %s, so no file was changed: %w", name, err)
		}
		staged = append(staged, file)
	}
	written := &Written{}
	for _, file := range staged {
		if err := os.Rename(file.staged, file.path); err != nil {
			return nil, errors.Join(fmt.Errorf("cannot write %s: %w", file.path, err), written.Restore())
		}
		written.files = append(written.files, file)
	}
	return written, nil
}

// inspect finds the real file behind a name, so that a link stays a link, and refuses one outside dir.
func inspect(dir, name string) (replacement, error) {
	top, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return replacement{}, err
	}
	wanted := filepath.Join(top, filepath.FromSlash(name))
	file := replacement{mode: 0o644, existed: true}
	if file.path, err = filepath.EvalSymlinks(wanted); errors.Is(err, fs.ErrNotExist) {
		file.path, err = filepath.EvalSymlinks(filepath.Dir(wanted))
		file.path, file.existed = filepath.Join(file.path, filepath.Base(wanted)), false
	}
	if err != nil {
		return file, err
	}
	if inside, err := filepath.Rel(top, file.path); err != nil || !filepath.IsLocal(inside) {
		return file, errors.New("it is outside the repository")
	}
	if !file.existed {
		return file, nil
	}
	info, err := os.Stat(file.path)
	if err != nil {
		return file, err
	}
	file.mode = info.Mode().Perm()
	file.previous, err = os.ReadFile(file.path)
	return file, err
}

func stage(file replacement, content []byte) (string, error) {
	temporary, err := os.CreateTemp(filepath.Dir(file.path), ".steadyplan-*")
	if err != nil {
		return "", err
	}
	_, err = temporary.Write(content)
	if err = errors.Join(err, temporary.Chmod(file.mode), temporary.Close()); err != nil {
		return "", errors.Join(err, os.Remove(temporary.Name()))
	}
	return temporary.Name(), nil
}

// Restore puts every file back as it was.
func (w *Written) Restore() error {
	var faults []error
	for _, file := range w.files {
		if !file.existed {
			faults = append(faults, os.Remove(file.path))
			continue
		}
		staged, err := stage(file, file.previous)
		if err == nil {
			err = os.Rename(staged, file.path)
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}
