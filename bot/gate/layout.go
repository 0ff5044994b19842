package gate

import (
	"io/fs"
	"path"
	"slices"
	"sync"

	"steadyplan/checks"
	"steadyplan/checks/source"
	"steadyplan/checks/upgrade"
)

// Tree is the repository at one commit.
type Tree interface {
	fs.FS
	Files() []string
	// Links maps each link to the path that it leads to.
	Links() map[string]string
	Resolve(name string) (string, error)
}

// Layout knows where a commit's Terraform is. Without Terragrunt, it parses no file until a question needs that.
type Layout struct {
	tree Tree
	repo *source.Repo
	// plannable are the folders with configuration of their own, and those of units.
	plannable map[string]bool
	units     []*unit
	// byHome holds the units by the folder that has their files. A template that no stack uses has an empty entry.
	byHome map[string][]*unit
	// templates are the folders that are planned only as a stack's copy.
	templates map[string]bool
	// unitFiles are those that some unit is known to be read from.
	unitFiles map[string]bool
	reads     func() map[string][]string
	mentions  func() map[string]map[string]int
	// mayUse holds the folders that each root uses, or may where a source is computed.
	mayUse func() map[string][]string
	// roles and listedRoots come from Publish.
	roles       upgrade.Roles
	listedRoots []string
}

// NewLayout lays out a tree, given its source.
func NewLayout(tree Tree, repo *source.Repo) *Layout {
	l := &Layout{
		tree: tree, repo: repo,
		plannable: map[string]bool{}, byHome: map[string][]*unit{}, templates: map[string]bool{}, unitFiles: map[string]bool{},
	}
	linked := map[string]bool{}
	for _, target := range tree.Links() {
		linked[target] = true
	}
	for _, name := range tree.Files() {
		// A folder that only holds files for others to link to is never planned, but one with a lock file has been.
		if own := source.IsConfig(name) && !linked[name] || path.Base(name) == lockFile; own && l.hasConfig(path.Dir(name)) {
			l.plannable[path.Dir(name)] = true
		}
	}
	l.findUnits()
	l.reads = sync.OnceValue(func() map[string][]string {
		reads := map[string][]string{}
		for _, dir := range repo.Dirs() {
			reads[dir] = repo.Reads(dir)
		}
		return reads
	})
	l.mentions = sync.OnceValue(l.findMentions)
	l.mayUse = sync.OnceValue(func() map[string][]string {
		modules := map[string][]string{}
		for _, dir := range repo.Dirs() {
			for _, root := range repo.RootsOf(dir) {
				modules[root] = append(modules[root], dir)
			}
		}
		return modules
	})
	return l
}

// FoldersOf returns the folders that a plan covers, with links followed, so that they compare equal to those that a diff names.
func (l *Layout) FoldersOf(p checks.PlanSummary) []string {
	folders := slices.Clone(p.Folders)
	for _, u := range l.unitsOf(p) {
		folders = slices.Concat(folders, u.folders(), l.guessModules(u))
	}
	return followLinks(l.tree, folders...)
}

func followLinks(tree Tree, names ...string) []string {
	resolved := slices.Clone(names)
	for i, name := range names {
		if target, err := tree.Resolve(name); err == nil {
			resolved[i] = target
		}
	}
	return resolved
}

func (l *Layout) hasConfig(dir string) bool {
	_, found := slices.BinarySearch(l.repo.Dirs(), dir)
	return found
}

func (l *Layout) exists(name string) bool {
	_, err := fs.Stat(l.tree, name)
	return err == nil
}

// withAliases adds the other names that links give to the paths.
func (l *Layout) withAliases(changed []string) []string {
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
