package gate

import (
	"slices"

	"steadyplan/checks/config"
	"steadyplan/checks/upgrade"
)

// Publish tells the layout which folders the config lists as published modules. They and their examples need no plan.
func (l *Layout) Publish(settings config.Config) {
	l.roles, l.listedRoots = upgrade.Listed(l.repo, settings.Modules), settings.Roots
}

// isShipped reports whether a need is about code that a published module's users get.
func (l *Layout) isShipped(need Need) bool { return slices.ContainsFunc(need.Folders, l.roles.Shipped) }

// needsNoPlan reports whether only published modules and their examples are affected. A root that calls one still needs its plan.
func (l *Layout) needsNoPlan(need Need) bool {
	isPlanned := func(dir string) bool { return l.roles[dir] == 0 || matchesAny(l.listedRoots, dir) }
	return len(l.roles) > 0 && len(need.Folders) > 0 && need.Reach == Used && !slices.ContainsFunc(need.Folders, func(dir string) bool {
		return isPlanned(dir) || slices.ContainsFunc(l.repo.RootsOf(dir), isPlanned)
	})
}
