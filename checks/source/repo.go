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
	listed  *listedFS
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

	configs     memo[string, stored]
	files       memo[string, *File]
	modules     memo[moduleKey, *Module]
	written     memo[*Module, writtenTexts]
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
	r := &Repo{fsys: fsys, listed: &listedFS{FS: fsys}, sizes: map[string]int{}, refusals: map[string]bool{}}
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
	changed.overlay, changed.original, changed.listed, changed.edited = files, r, r.listed, map[string]bool{}
	for name := range files {
		changed.edited[path.Dir(name)] = true
		changed.editsTerragrunt = changed.editsTerragrunt || !IsConfig(name) && !IsVarFile(name)
	}
	return changed
}

// FS returns the files, without any overlay.
func (r *Repo) FS() fs.FS { return r.fsys }

// Read returns a file's bytes, which callers share and must not change. A file past the limits, or one that cannot be read, is also noted among the LimitErrors.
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
	data, err := r.readStored(name)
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
	data, err := r.readStored(name)
	return data, err == nil
}

// stored is the outcome of reading a file.
type stored struct {
	data []byte
	err  error
}

// readStored keeps only configuration files, which are asked for again and again.
func (r *Repo) readStored(name string) ([]byte, error) {
	if !IsConfig(name) {
		return r.readLimited(name)
	}
	text := r.configs.get(name, func() stored {
		data, err := r.readLimited(name)
		return stored{slices.Clip(data), err}
	})
	return text.data, text.err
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
