package gate

import (
	"path"
	"slices"
	"strings"
)

// unitsReading returns the units whose Terragrunt configuration reads a file.
func (l *Layout) unitsReading(name string) []*unit {
	if len(l.units) == 0 {
		return nil
	}
	var certain, named []*unit
	mayRead := l.byName(name)
	for _, u := range l.units {
		if slices.Contains(u.reads, name) {
			certain = append(certain, u)
		} else if mayRead(u) {
			named = append(named, u)
		}
	}
	// Each region may have a region.yaml, which only the units beneath it find.
	isBeneath := func(u *unit) bool { return within(u.dir, path.Dir(name)) || within(u.home, path.Dir(name)) }
	if slices.ContainsFunc(certain, isBeneath) || slices.ContainsFunc(named, isBeneath) {
		named = slices.DeleteFunc(named, func(u *unit) bool { return !isBeneath(u) })
	}
	return append(certain, named...)
}

// unitsLayingOver returns the units that have the file in their folder, and whose module reads it: Terragrunt plans
// a copy of the module with that folder laid over it.
func (l *Layout) unitsLayingOver(name string) []*unit {
	var units []*unit
	for home := name; home != "."; {
		home = path.Dir(home)
		for _, u := range l.byHome[home] {
			if slices.ContainsFunc(append(l.guessModules(u), u.repo.ModuleOf(u.at)), func(module string) bool {
				return matchesAny(l.reads()[module], path.Join(module, strings.TrimPrefix(name, home+"/")))
			}) {
				units = append(units, u)
			}
		}
	}
	return units
}
