// Package source indexes and evaluates a repository's HCL. It reads only the files that it is given.
//
// It is part of the steadyplan program and is no public API.
package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"syscall"
)

const (
	maxFileBytes = 8 << 20
	maxRepoBytes = 256 << 20
)

// Repo is one commit's files. It parses each of them once, when first asked, and is safe for concurrent use.
type Repo struct {
	fsys    fs.FS
	overlay map[string][]byte
	// original is the repository that the overlay lies on, whose parsed files are shared.
	original *Repo
	// twin is another commit, whose parsed files serve wherever the text is the same.
	twin *Repo
	// edited are the folders that the overlay touches.
	edited          map[string]bool
	editsTerragrunt bool
	// readOnly is set for the downloaded modules of a plan.
	readOnly bool

	files       memo[string, *File]
	modules     memo[moduleKey, *Module]
	dirs        func() []string
	units       memo[string, *Unit]
	unitModules memo[moduleKey, *Module]
	uses        func() *useIndex
	links       func() []link

	mu       sync.Mutex
	sizes    map[string]int
	total    int
	refusals map[string]bool
}

// NewRepo indexes the files. It returns nil for no files, and the methods of a nil Repo find nothing.
func NewRepo(fsys fs.FS) *Repo {
	if fsys == nil {
		return nil
	}
	r := &Repo{fsys: fsys, sizes: map[string]int{}, refusals: map[string]bool{}}
	r.dirs = sync.OnceValue(func() []string { return r.foldersWith(IsConfig) })
	r.uses = sync.OnceValue(r.indexUses)
	r.links = sync.OnceValue(r.findLinks)
	return r
}

// At indexes the files of another commit, as NewRepo does. What the two have in common is parsed once.
func (r *Repo) At(fsys fs.FS) *Repo {
	other := NewRepo(fsys)
	if other != nil {
		other.twin = r
	}
	return other
}

// With returns the repository as it would be with these files written, so that a fix can be tried before it is offered.
func (r *Repo) With(files map[string][]byte) *Repo {
	changed := NewRepo(r.fsys)
	changed.overlay, changed.original, changed.edited = files, r, map[string]bool{}
	for name := range files {
		changed.edited[path.Dir(name)] = true
		changed.editsTerragrunt = changed.editsTerragrunt || !IsConfig(name) && !IsVarFile(name)
	}
	return changed
}

// FS returns the files, without any overlay.
func (r *Repo) FS() fs.FS { return r.fsys }

// Read returns a file's bytes. A file past the limits, or one that cannot be read, is also noted among the LimitErrors.
func (r *Repo) Read(name string) ([]byte, error) {
	if r == nil || !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	if data, ok := r.overlay[name]; ok {
		return data, nil
	}
	if r.original != nil {
		return r.original.Read(name)
	}
	data, err := r.readLimited(name)
	if err != nil && !isAbsent(err) {
		r.refuse(err)
	}
	return data, err
}

// readData reads a file for a function such as file. One past the limits is merely unknown, as the plan has its values.
func (r *Repo) readData(name string) ([]byte, bool) {
	if data, ok := r.overlay[name]; ok || !fs.ValidPath(name) {
		return data, ok
	}
	if r.original != nil {
		return r.original.readData(name)
	}
	data, err := r.readLimited(name)
	return data, err == nil
}

func (r *Repo) readLimited(name string) ([]byte, error) {
	file, err := r.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB for one source file", name, maxFileBytes>>20)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.total += len(data) - r.sizes[name]
	r.sizes[name] = len(data)
	if r.total > maxRepoBytes {
		return nil, fmt.Errorf("the Terraform source is larger than the limit of %d MB", maxRepoBytes>>20)
	}
	return data, nil
}

// isAbsent also holds for a path that leads through a file.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (r *Repo) refuse(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusals[err.Error()] = true
}

// LimitErrors names the limits that the source read so far has gone past. Source that was refused was not checked.
func (r *Repo) LimitErrors() []string {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.refusals))
}

// list returns the paths of the files in a folder, in order.
func (r *Repo) list(dir string) []string {
	var names []string
	if r.original != nil {
		names = r.original.list(dir)
	} else {
		names = r.listStored(dir)
	}
	for name := range r.overlay {
		if path.Dir(name) == dir {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *Repo) listStored(dir string) []string {
	entries, err := fs.ReadDir(r.fsys, dir)
	if err != nil && !isAbsent(err) {
		// A module's source may name a file, and each kind of file system has its own error for listing one.
		if info, failure := fs.Stat(r.fsys, dir); failure != nil || info.IsDir() {
			r.refuse(err)
		}
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, path.Join(dir, entry.Name()))
		}
	}
	return names
}

// Dirs returns the folders that hold Terraform configuration, leaving out caches of downloads.
func (r *Repo) Dirs() []string {
	if r == nil {
		return nil
	}
	return r.dirs()
}

func (r *Repo) foldersWith(wanted func(name string) bool) []string {
	found := map[string]bool{}
	for _, name := range r.FilesBelow(".", wanted) {
		found[path.Dir(name)] = true
	}
	return slices.Sorted(maps.Keys(found))
}

// FilesBelow returns the wanted files in a folder and below it, leaving out caches of downloads.
func (r *Repo) FilesBelow(dir string, wanted func(name string) bool) []string {
	var found []string
	// A folder that cannot be listed is refused when a plan turns out to need it.
	_ = fs.WalkDir(r.fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains([]string{".git", ".terraform", ".terragrunt-cache", ".terragrunt-stack", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && wanted(name):
			found = append(found, name)
		}
		return nil
	})
	return found
}

// memo computes each entry once, without holding up other entries meanwhile.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]func() V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	entry, ok := m.entries[key]
	if !ok {
		if m.entries == nil {
			m.entries = map[K]func() V{}
		}
		entry = sync.OnceValue(compute)
		m.entries[key] = entry
	}
	m.mu.Unlock()
	return entry()
}
