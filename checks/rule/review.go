package rule

import (
	"path"
	"slices"

	"steadyplan/checks/source"
	"steadyplan/checks/upgrade"
)

// Review is all the plans of one change.
type Review struct {
	// HeadRepo and BaseRepo are nil when they were not given.
	HeadRepo, BaseRepo *source.Repo
	// Runs are in order of root and label. While rules run, only the Plan, Matches and Folders of another are safe to read.
	// The methods below are for a finding's Mend.
	Runs []*Run
	// Modules are those that are reviewed with no plan. Roles is nil if nothing says which folders are published.
	Modules []*Run
	Roles   upgrade.Roles

	shared map[any]any
}

// Overall computes a T once for the whole review.
func Overall[T any](review *Review, compute func(*Review) T) T {
	return once(&review.shared, review, compute)
}

type runIndex struct {
	byRoot, byFolder, byFile map[string][]*Run
}

func indexRuns(r *Review) *runIndex {
	index := &runIndex{map[string][]*Run{}, map[string][]*Run{}, map[string][]*Run{}}
	for _, run := range r.Runs {
		if run.Head == nil {
			continue
		}
		index.byRoot[run.Head.Home] = append(index.byRoot[run.Head.Home], run)
		for _, dir := range run.Folders {
			index.byFolder[dir] = append(index.byFolder[dir], run)
		}
		for _, file := range run.Head.VarFiles() {
			index.byFile[file.Path] = append(index.byFile[file.Path], run)
		}
		if unit := run.Head.Unit; unit != nil {
			for _, name := range unit.Reads {
				index.byFile[name] = append(index.byFile[name], run)
			}
		}
	}
	return index
}

// RunsOf returns the plans that were made in a folder.
func (r *Review) RunsOf(root string) []*Run { return Overall(r, indexRuns).byRoot[root] }

// Users returns the plans whose configuration holds the module in a folder.
func (r *Review) Users(dir string) []*Run { return Overall(r, indexRuns).byFolder[dir] }

// Readers returns the plans that a file of the repository bears on.
func (r *Review) Readers(name string) []*Run {
	if source.IsConfig(name) {
		return r.Users(path.Dir(name))
	}
	return Overall(r, indexRuns).byFile[name]
}

type unplannedRoots map[string][]string

// Unplanned returns the roots and units that use the module in a folder, or may, and have no plan here.
func (r *Review) Unplanned(dir string) []string {
	known := Overall(r, func(*Review) unplannedRoots { return unplannedRoots{} })
	if _, seen := known[dir]; !seen {
		known[dir] = slices.DeleteFunc(r.HeadRepo.RootsOf(dir), func(root string) bool { return len(r.RunsOf(root)) > 0 })
	}
	return known[dir]
}

// Connected groups the items that have a key in common, directly or through other items. Each group keeps their order.
func Connected[T any, K comparable](items []T, keys func(T) []K) [][]T {
	leaders, holders := make([]int, len(items)), map[K]int{}
	leaderOf := func(i int) int {
		for leaders[i] != i {
			leaders[i] = leaders[leaders[i]]
			i = leaders[i]
		}
		return i
	}
	for i, item := range items {
		leaders[i] = i
		for _, key := range keys(item) {
			if holder, held := holders[key]; held {
				a, b := leaderOf(holder), leaderOf(i)
				leaders[max(a, b)] = min(a, b)
			}
			holders[key] = i
		}
	}
	groups := make([][]T, len(items))
	for i, item := range items {
		groups[leaderOf(i)] = append(groups[leaderOf(i)], item)
	}
	return slices.DeleteFunc(groups, func(group []T) bool { return group == nil })
}
