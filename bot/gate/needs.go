package gate

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"steadyplan/checks"
	"steadyplan/checks/source"
)

const (
	terragruntFile = "terragrunt.hcl"
	lockFile       = ".terraform.lock.hcl"
)

// Need is something that changed, and that a complete plan must cover.
type Need struct {
	// Path is the folder or file, as people know it.
	Path string
	// Folders are those of which a plan must have one, in the way that Reach says.
	Folders []string
	Reach   Reach
}

// Reach says how a plan covers a folder.
type Reach int

// The ways to cover a folder.
const (
	// Used is met by a plan whose root is the folder or calls it.
	Used Reach = iota
	// Root is met only by a plan made in the folder.
	Root
	// Beneath is met by a plan made in the folder or below it.
	Beneath
)

func (n Need) metBy(p checks.PlanSummary) bool {
	return p.Root != "" && slices.ContainsFunc(n.Folders, func(folder string) bool {
		return folder == p.Root || n.Reach == Used && slices.Contains(p.Folders, folder) || n.Reach == Beneath && within(p.Root, folder)
	})
}

func within(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// Tree is the repository at the head.
type Tree interface {
	fs.FS
	Files() []string
	// Links maps each link to the path that it leads to.
	Links() map[string]string
	Resolve(name string) (string, error)
}

// Real returns the folders with links followed, so that they compare equal to those that a diff names.
func Real(tree Tree, folders ...string) []string {
	resolved := slices.Clone(folders)
	for i, folder := range folders {
		if target, err := tree.Resolve(folder); err == nil {
			resolved[i] = target
		}
	}
	return resolved
}

// Needs returns what must be planned when these paths have changed. Roots are the config's patterns, if it has any.
func Needs(tree Tree, changed, roots []string) []Need {
	l := newLayout(tree)
	byPath := map[string]Need{}
	for _, name := range l.withAliases(changed) {
		if need, ok := l.needOf(name, len(roots) > 0); ok {
			byPath[need.Path] = need
		}
	}
	var needs []Need
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		needs = append(needs, byPath[name])
	}
	if len(roots) == 0 || len(needs) == 0 {
		return needs
	}
	var due []Need
	for _, dir := range slices.Sorted(maps.Keys(l.plannable)) {
		if !matchesAny(roots, dir) {
			continue
		}
		would := checks.PlanSummary{Root: dir, Folders: Real(tree, l.repo.Uses(dir)...)}
		if slices.ContainsFunc(needs, func(need Need) bool { return need.metBy(would) }) {
			due = append(due, Need{Path: dir, Folders: []string{dir}, Reach: Root})
		}
	}
	return due
}

// layout knows where the Terraform is. It parses no file until a question needs that.
type layout struct {
	tree Tree
	repo *source.Repo
	// plannable are the folders with configuration of their own, and units those with a terragrunt.hcl.
	plannable map[string]bool
	units     []string
	reads     func() map[string][]string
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

func (l *layout) needOf(name string, rootsListed bool) (Need, bool) {
	dir, base := Real(l.tree, path.Dir(name))[0], path.Base(name)
	folder := Need{Path: dir, Folders: []string{dir}}
	switch {
	case source.IsConfig(name):
		// A folder that is gone cannot be planned, but a root that still calls it can.
		return folder, l.plannable[dir] || len(l.repo.Callers(dir)) > 0
	case base == lockFile:
		return folder, l.plannable[dir]
	case source.IsVarFile(name):
		return l.needOfVarFile(name, dir, rootsListed)
	case path.Ext(name) == ".hcl" && !strings.HasPrefix(base, "."):
		if slices.ContainsFunc(l.units, func(unit string) bool { return unit != dir && within(unit, dir) }) {
			return Need{Path: name, Folders: []string{dir}, Reach: Beneath}, true
		}
		if slices.Contains(l.units, dir) {
			return folder, true
		}
	}
	readers := l.readers(name)
	return Need{Path: name, Folders: readers}, len(readers) > 0
}

// needOfVarFile gives the file to the nearest folder above it that can be planned, or else to any plan at all.
func (l *layout) needOfVarFile(name, dir string, rootsListed bool) (Need, bool) {
	if _, err := fs.Stat(l.tree, name); err != nil && !l.plannable[dir] {
		return Need{}, false
	}
	for ; !l.plannable[dir]; dir = path.Dir(dir) {
		if dir == "." {
			return Need{Path: name, Folders: []string{dir}, Reach: Beneath}, !rootsListed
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
