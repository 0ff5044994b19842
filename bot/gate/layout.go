package gate

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"steadyplan/checks/source"
)

// layout knows where the Terraform is. It parses no file until a question needs that.
type layout struct {
	tree Tree
	repo *source.Repo
	// plannable are the folders with configuration of their own, and units those with a terragrunt.hcl.
	plannable map[string]bool
	units     []string
	reads     func() map[string][]string
	mentions  func() map[string][]string
}

func newLayout(tree Tree) *layout {
	l := &layout{tree: tree, repo: source.NewRepo(tree), plannable: map[string]bool{}}
	linked := map[string]bool{}
	for _, target := range tree.Links() {
		linked[target] = true
	}
	dirs := l.repo.Dirs()
	for _, name := range tree.Files() {
		dir := path.Dir(name)
		// A folder that only holds files for others to link to is never planned, but one with a lock file has been.
		own := source.IsConfig(name) && !linked[name] || path.Base(name) == lockFile
		if _, known := slices.BinarySearch(dirs, dir); known && own {
			l.plannable[dir] = true
		} else if path.Base(name) == terragruntFile {
			l.plannable[dir], l.units = true, append(l.units, dir)
		}
	}
	l.reads = sync.OnceValue(func() map[string][]string {
		reads := map[string][]string{}
		for _, dir := range dirs {
			reads[dir] = l.repo.Reads(dir)
		}
		return reads
	})
	l.mentions = sync.OnceValue(l.findMentions)
	return l
}

// withAliases adds the other names that links give to the paths.
func (l *layout) withAliases(changed []string) []string {
	all := slices.Clone(changed)
	for link, target := range l.tree.Links() {
		for _, name := range changed {
			if target != "." && within(name, target) {
				all = append(all, link+name[len(target):])
			}
		}
	}
	return all
}

func (l *layout) needOf(name string) (Need, bool) {
	dir, base := Real(l.tree, path.Dir(name))[0], path.Base(name)
	folder := Need{Path: dir, Folders: []string{dir}}
	switch {
	case source.IsConfig(name):
		// A folder that is gone cannot be planned, but a root that still calls it can.
		return folder, l.plannable[dir] || len(l.repo.Callers(dir)) > 0
	case base == lockFile:
		return folder, l.plannable[dir]
	case source.IsVarFile(name):
		return l.needOfVarFile(name, dir)
	case path.Ext(name) == ".hcl" && !strings.HasPrefix(base, "."):
		if slices.ContainsFunc(l.units, func(unit string) bool { return unit != dir && within(unit, dir) }) {
			return Need{Path: name, Folders: []string{dir}, Reach: Beneath}, true
		}
		if slices.Contains(l.units, dir) {
			return folder, true
		}
	}
	readers := append(l.readers(name), l.unitsNaming(name)...)
	return Need{Path: name, Folders: readers}, len(readers) > 0
}

// needOfVarFile gives the file to the nearest folder above it that can be planned, or else to any plan at all.
func (l *layout) needOfVarFile(name, dir string) (Need, bool) {
	if _, err := fs.Stat(l.tree, name); err != nil && !l.plannable[dir] {
		return Need{}, false
	}
	for ; !l.plannable[dir]; dir = path.Dir(dir) {
		if dir == "." {
			if units := l.unitsNaming(name); len(units) > 0 {
				return Need{Path: name, Folders: units}, true
			}
			return Need{Path: name, Reach: Anywhere}, true
		}
	}
	return Need{Path: dir, Folders: []string{dir}}, true
}

// readers returns the folders whose plans read the path: as a data file, or as the link or submodule that holds a module.
func (l *layout) readers(name string) []string {
	var readers []string
	for _, dir := range l.repo.Dirs() {
		if matchesAny(l.reads()[dir], name) || slices.ContainsFunc(l.repo.Module(dir).Blocks("module"), func(call *source.Block) bool {
			target, local := call.LocalSource()
			return local && within(target, name)
		}) {
			readers = append(readers, dir)
		}
	}
	return readers
}

// removes reports whether a changed path was configuration in a folder that now has none.
func (l *layout) removes(name string) bool {
	_, remains := slices.BinarySearch(l.repo.Dirs(), path.Dir(name))
	_, err := fs.Stat(l.tree, name)
	return err != nil && !remains && (source.IsConfig(name) || path.Base(name) == terragruntFile)
}
