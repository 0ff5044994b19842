package source

import (
	"io/fs"
	"maps"
	"path"
	"slices"
)

// listedFS lists each folder once. Callers share the entries and must not change them.
type listedFS struct {
	fs.FS
	folders memo[string, listing]
}

type listing struct {
	entries []fs.DirEntry
	err     error
}

func (l *listedFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	found := l.folders.get(dir, func() listing {
		entries, err := fs.ReadDir(l.FS, dir)
		return listing{entries, err}
	})
	return found.entries, found.err
}

func (l *listedFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(l.FS, name) }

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
	entries, err := r.listed.ReadDir(dir)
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
	_ = fs.WalkDir(r.listed, dir, func(name string, entry fs.DirEntry, err error) error {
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
