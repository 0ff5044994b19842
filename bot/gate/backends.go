package gate

import (
	"path"
	"slices"
	"strings"
)

// AddBackends asks for a plan of the root of each changed *.tfbackend file. Another backend is another state, against
// which the same source may destroy everything.
func (s *Scope) AddBackends(tree Tree, changed, roots []string) {
	isBackend := func(name string) bool { return path.Ext(name) == ".tfbackend" }
	if !slices.ContainsFunc(tree.Files(), isBackend) && !slices.ContainsFunc(changed, isBackend) {
		return
	}
	l := newLayout(tree)
	var needs, unlisted []Need
	for _, name := range l.withAliases(changed) {
		if !isBackend(name) {
			continue
		}
		// Both kinds of file are named on the command line, and are kept in the same places.
		if need, ok := l.needOfVarFile(name, Real(tree, path.Dir(name))[0]); ok {
			needs = append(needs, need)
		}
	}
	if len(roots) > 0 && len(needs) > 0 {
		needs, unlisted = l.byRoot(needs, roots)
	}
	s.Needs, s.Unlisted = union(s.Needs, needs), union(s.Unlisted, unlisted)
}

func union(a, b []Need) []Need {
	all := slices.Concat(a, b)
	slices.SortStableFunc(all, func(a, b Need) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(all, func(a, b Need) bool { return a.Path == b.Path && a.Reach == b.Reach })
}
