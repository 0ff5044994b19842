package gate

import (
	"path"
	"slices"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/source"
)

const lockFile = ".terraform.lock.hcl"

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
	// Anywhere is met by any plan whose root is known.
	Anywhere
)

func (n Need) metBy(p checks.PlanSummary) bool {
	return p.Root != "" && (n.Reach == Anywhere || slices.ContainsFunc(n.Folders, func(folder string) bool {
		return folder == p.Root || n.Reach == Used && slices.Contains(p.Folders, folder) || n.Reach == Beneath && within(p.Root, folder)
	}))
}

func within(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// needsOf returns what must be planned when a path has changed.
func (l *Layout) needsOf(name string) []Need {
	dir, base := followLinks(l.tree, path.Dir(name))[0], path.Base(name)
	folder := Need{Path: dir, Folders: []string{dir}}
	switch {
	case source.IsConfig(name):
		// A folder that is gone cannot be planned, but a root or unit that still uses it can.
		return needIf(l.plannable[dir] || len(l.repo.Callers(dir)) > 0 || !l.hasConfig(dir) && l.repo.IsModule(dir), folder)
	case base == lockFile:
		return needIf(l.plannable[dir], folder)
	// Another backend is another state, against which the same source may destroy everything.
	case source.IsVarFile(name), path.Ext(name) == ".tfbackend":
		need, ok := l.needOfVarFile(name, dir)
		return needIf(ok, need)
	case isTerragruntFile(name):
		if needs := l.needsOfTerragruntFile(name, dir); len(needs) > 0 {
			return needs
		}
	}
	readers := slices.Concat(l.readers(name), dirsOf(l.unitsReading(name)), dirsOf(l.unitsLayingOver(name)))
	return needIf(len(readers) > 0, Need{Path: name, Folders: readers})
}

func needIf(due bool, need Need) []Need {
	if !due {
		return nil
	}
	return []Need{need}
}

func (l *Layout) needsOfTerragruntFile(name, dir string) []Need {
	readers := dirsOf(l.unitsReading(name))
	_, isHome := l.byHome[dir]
	inUnit := isHome || slices.ContainsFunc(l.units, func(u *unit) bool { return u.dir == dir && !u.vague })
	others := slices.ContainsFunc(readers, func(reader string) bool { return reader != dir && !slices.Contains(dirsOf(l.byHome[dir]), reader) })
	isAbove := slices.ContainsFunc(l.units, func(u *unit) bool { return u.dir != dir && within(u.dir, dir) })
	switch {
	case path.Base(name) == stackFile && len(readers) > 0:
		return []Need{{Path: name, Folders: append(readers, dir)}}
	case path.Base(name) == stackFile:
		return needIf(l.templates[dir], Need{Path: dir, Folders: []string{dir}})
	case inUnit && (!isAbove || source.IsUnitFile(name) && !others):
		return append(needIf(others, Need{Path: name, Folders: readers}), Need{Path: dir, Folders: []string{dir}})
	case len(readers) > 0:
		return nil // It is a file like any other that units read.
	default:
		// The units below it may read it by a computed name.
		return needIf(isAbove, Need{Path: name, Folders: []string{dir}, Reach: Beneath})
	}
}

// needOfVarFile gives a file that is named on the command line to the nearest folder above it that can be planned,
// or else to any plan at all.
func (l *Layout) needOfVarFile(name, dir string) (Need, bool) {
	if !l.exists(name) && !l.plannable[dir] {
		return Need{}, false
	}
	for ; !l.plannable[dir]; dir = path.Dir(dir) {
		if dir == "." {
			if units := l.unitsReading(name); len(units) > 0 {
				return Need{Path: name, Folders: dirsOf(units)}, true
			}
			return Need{Path: name, Reach: Anywhere}, true
		}
	}
	return Need{Path: dir, Folders: []string{dir}}, true
}

// readers returns the folders whose plans read the path: as a data file, or as the link or submodule that holds a module.
func (l *Layout) readers(name string) []string {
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
