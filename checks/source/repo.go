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
	"strings"
	"sync"
	"sync/atomic"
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

	files   memo[string, *File]
	modules memo[moduleKey, *Module]
	dirs    func() []string
	callers func() map[string][]*Block
	units   func() map[string][]string

	overspent memo[effortKey, *atomic.Bool]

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
	r.units = sync.OnceValue(r.findUnits)
	r.callers = sync.OnceValue(r.findCallers)
	return r
}

// With returns the repository as it would be with these files written, so that a fix can be tried before it is offered.
func (r *Repo) With(files map[string][]byte) *Repo {
	changed := NewRepo(r.fsys)
	changed.overlay, changed.original = files, r
	return changed
}

// FS returns the files, without any overlay.
func (r *Repo) FS() fs.FS { return r.fsys }

// Read returns a file's bytes. A file past the limits, or one that cannot be read, is also noted among the Refusals.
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
	for name := range r.overlay {
		if path.Dir(name) == dir {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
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
	// A folder that cannot be listed is refused when a plan turns out to need it.
	_ = fs.WalkDir(r.fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains([]string{".git", ".terraform", ".terragrunt-cache", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && wanted(name):
			found[path.Dir(name)] = true
		}
		return nil
	})
	return slices.Sorted(maps.Keys(found))
}

// Callers returns the module blocks, anywhere in the repository, whose source is the folder.
func (r *Repo) Callers(dir string) []*Block {
	if r == nil {
		return nil
	}
	return r.callers()[dir]
}

func (r *Repo) findCallers() map[string][]*Block {
	callers := map[string][]*Block{}
	for _, dir := range r.Dirs() {
		for _, call := range r.Module(dir).Blocks("module") {
			if target, local := call.LocalSource(); local {
				callers[target] = append(callers[target], call)
			}
		}
	}
	return callers
}

// Uses returns, in order, the folder and every local module that it calls or plans, directly or not.
func (r *Repo) Uses(dir string) []string {
	used := append(r.walkCalls(r.ModuleOf(dir), r.refuse), dir)
	slices.Sort(used)
	return slices.Compact(used)
}

func (r *Repo) walkCalls(dir string, refuse func(error)) []string {
	seen := map[string]bool{}
	var visit func(dir string, stack []string)
	visit = func(dir string, stack []string) {
		if slices.Contains(stack, dir) {
			refuse(fmt.Errorf("modules call each other in a cycle: %s", strings.Join(append(stack, dir), " → ")))
		}
		if seen[dir] {
			return
		}
		seen[dir] = true
		for _, call := range r.Module(dir).Blocks("module") {
			if target, local := call.LocalSource(); local {
				visit(target, append(slices.Clip(stack), dir))
			} else if isLocalPath(call.Source()) {
				refuse(fmt.Errorf("%s:%d: the module's source is outside the repository", call.File.Path, call.Range.Start.Line))
			}
		}
	}
	visit(dir, nil)
	return slices.Sorted(maps.Keys(seen))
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
