package gate

import (
	"maps"
	"path"
	"slices"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/source"
)

// Scope is what a change must have planned, and the Terraform in it that no plan is asked for.
type Scope struct {
	Needs []Need
	// Removed are the folders whose configuration is gone, so that they cannot be planned.
	Removed []string
	// Unlisted are the changes that none of the config's roots reaches.
	Unlisted []Need
	// Unused are the changes to templates that no stack uses.
	Unused []Need
	// Modules is set when a published module has changed, which is compared with its base.
	Modules bool
}

// ScopeOf returns what follows when these paths have changed. Roots are the config's patterns, if it has any.
func (l *Layout) ScopeOf(changed, roots []string) Scope {
	byPath, removed := map[string]Need{}, map[string]bool{}
	for _, name := range l.withAliases(changed) {
		needs := l.needsOf(name)
		for _, need := range needs {
			byPath[need.Path] = need
		}
		if dir := path.Dir(name); len(needs) == 0 && l.removes(name) && (len(roots) == 0 || matchesAny(roots, dir)) {
			removed[dir] = true
		}
	}
	scope := Scope{Removed: slices.Sorted(maps.Keys(removed))}
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		need := byPath[name]
		switch scope.Modules = scope.Modules || l.isShipped(need); {
		case l.needsNoPlan(need):
		case l.isUnused(need):
			scope.Unused = append(scope.Unused, need)
		default:
			scope.Needs = append(scope.Needs, need)
		}
	}
	if len(roots) > 0 && len(scope.Needs) > 0 {
		scope.Needs, scope.Unlisted = l.byRoot(scope.Needs, roots)
	}
	return scope
}

// removes reports whether a changed path was configuration in a folder that now has none.
func (l *Layout) removes(name string) bool {
	if path.Base(name) == stackFile {
		return true // It asks for no plan, so it has no unit left.
	}
	return !l.exists(name) && !l.hasConfig(path.Dir(name)) && (source.IsConfig(name) || source.IsUnitFile(name))
}

func (l *Layout) isUnused(need Need) bool {
	return need.Reach == Used && !slices.ContainsFunc(need.Folders, func(dir string) bool {
		return !l.templates[dir] || len(l.byHome[dir]) > 0 || len(l.repo.Callers(dir)) > 0
	})
}

// byRoot asks for a plan of each listed root that a need reaches.
func (l *Layout) byRoot(needs []Need, roots []string) (due, unlisted []Need) {
	// A file that belongs to no folder may be any root's, so it cannot be asked of each.
	for _, need := range needs {
		if need.Reach == Anywhere {
			due = append(due, need)
		}
	}
	needs = slices.DeleteFunc(needs, func(need Need) bool { return need.Reach == Anywhere })
	unlisted = slices.Clone(needs)
	ask := func(need Need, home string, folders []string) {
		// A computed source may turn out to be any of several modules, but hardly another root.
		possible := slices.DeleteFunc(slices.Clone(l.mayUse()[home]), func(dir string) bool { return matchesAny(roots, dir) })
		would := checks.PlanSummary{Root: need.Path, Folders: followLinks(l.tree, slices.Concat(folders, possible)...)}
		if met := func(need Need) bool { return need.metBy(would) }; slices.ContainsFunc(needs, met) {
			due, unlisted = append(due, need), slices.DeleteFunc(unlisted, met)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(l.plannable)) {
		if matchesAny(roots, dir) && !l.templates[dir] {
			ask(Need{Path: dir, Folders: []string{dir}, Reach: Root}, dir, l.repo.Uses(dir))
		}
	}
	for _, u := range l.units {
		if u.isGenerated() && u.isListed(roots) {
			ask(Need{Path: u.dir, Folders: []string{u.dir}}, u.home, u.folders())
		}
	}
	slices.SortStableFunc(due, func(a, b Need) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(due, func(a, b Need) bool { return a.Path == b.Path }), unlisted
}

// ForgetModules drops the removed folders that were modules or templates before the change: they had no state of their own.
func (s *Scope) ForgetModules(before *Layout) {
	s.Removed = slices.DeleteFunc(s.Removed, func(dir string) bool {
		if s.Modules = s.Modules || before.roles.Shipped(dir); before.needsNoPlan(Need{Folders: []string{dir}}) {
			return true
		}
		wasPlanned := slices.ContainsFunc(before.units, func(u *unit) bool { return u.dir == dir || slices.Contains(u.stacks, path.Join(dir, stackFile)) })
		return before.templates[dir] || !wasPlanned && (!before.hasConfig(dir) || before.repo.IsModule(dir))
	})
}
