package gate

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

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

// Scope is what a change must have planned, and the Terraform in it that no plan is asked for.
type Scope struct {
	Needs []Need
	// Removed are the folders whose configuration is gone, so that they cannot be planned.
	Removed []string
	// Unlisted are the changes that none of the config's roots reaches.
	Unlisted []Need
}

// ScopeOf returns what follows when these paths have changed. Roots are the config's patterns, if it has any.
func ScopeOf(tree Tree, changed, roots []string) Scope {
	l := newLayout(tree)
	byPath, removed := map[string]Need{}, map[string]bool{}
	for _, name := range l.withAliases(changed) {
		if need, ok := l.needOf(name); ok {
			byPath[need.Path] = need
		} else if dir := path.Dir(name); l.removes(name) && (len(roots) == 0 || matchesAny(roots, dir)) {
			removed[dir] = true
		}
	}
	scope := Scope{Removed: slices.Sorted(maps.Keys(removed))}
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		scope.Needs = append(scope.Needs, byPath[name])
	}
	if len(roots) > 0 && len(scope.Needs) > 0 {
		scope.Needs, scope.Unlisted = l.byRoot(scope.Needs, roots)
	}
	return scope
}

// byRoot asks for a plan of each listed root that a need reaches.
func (l *layout) byRoot(needs []Need, roots []string) (due, unlisted []Need) {
	// A file that belongs to no folder may be any root's, so it cannot be asked of each.
	for _, need := range needs {
		if need.Reach == Anywhere {
			due = append(due, need)
		}
	}
	needs = slices.DeleteFunc(needs, func(need Need) bool { return need.Reach == Anywhere })
	unlisted = slices.Clone(needs)
	for _, dir := range slices.Sorted(maps.Keys(l.plannable)) {
		if !matchesAny(roots, dir) {
			continue
		}
		would := checks.PlanSummary{Root: dir, Folders: Real(l.tree, l.repo.Uses(dir)...)}
		if met := func(need Need) bool { return need.metBy(would) }; slices.ContainsFunc(needs, met) {
			due = append(due, Need{Path: dir, Folders: []string{dir}, Reach: Root})
			unlisted = slices.DeleteFunc(unlisted, met)
		}
	}
	return due, unlisted
}

// ForgetModules drops the removed folders that were called as modules before the change: they had no state of their own.
func (s *Scope) ForgetModules(base fs.FS) {
	before := source.NewRepo(base)
	s.Removed = slices.DeleteFunc(s.Removed, func(dir string) bool {
		_, wasThere := slices.BinarySearch(before.Dirs(), dir)
		return len(before.Callers(dir)) > 0 || !wasThere && before.File(path.Join(dir, terragruntFile)) == nil
	})
}
