package gate

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

var (
	loadedUnasked = regexp.MustCompile(`(^terraform|\.auto)\.tfvars(\.json)?$`)
	// No plan is made with these, and a missing plan cannot be accepted.
	neverPlanned = regexp.MustCompile(`(?i)(^|[^a-z])(example|sample|template|backend)s?[^a-z]|(^|/)tests/`)
)

// VarFile is a changed tfvars file that only a plan made with -var-file reads.
type VarFile struct {
	tree Tree
	// Path is as people know it, and Real is with links followed.
	Path, Real string
	// Root is met by the plans of the root that the file belongs to.
	Root Need
}

// ChangedVarFiles returns those among the changed paths.
func (l *Layout) ChangedVarFiles(changed []string) []VarFile {
	tree, linked := l.tree, slices.Collect(maps.Values(l.tree.Links()))
	var files []VarFile
	for _, name := range slices.Compact(slices.Sorted(slices.Values(l.withAliases(changed)))) {
		if !source.IsVarFile(name) || !l.takesFlag(name) {
			continue
		}
		root, ok := l.needOfVarFile(name, followLinks(tree, path.Dir(name))[0])
		if root.Reach == Anywhere && slices.Contains(linked, name) {
			continue // Its links say whose it is.
		}
		if ok && !l.needsNoPlan(root) && !neverPlanned.MatchString(strings.TrimPrefix(name, root.Path+"/")) {
			files = append(files, VarFile{tree: tree, Path: name, Real: followLinks(tree, name)[0], Root: root})
		}
	}
	return files
}

// takesFlag reports whether the file is there, and neither Terraform, Terragrunt nor HCL reads it unasked.
func (l *Layout) takesFlag(name string) bool {
	if !l.exists(name) || l.plannable[path.Dir(name)] && loadedUnasked.MatchString(path.Base(name)) || len(l.unitsReading(name)) > 0 {
		return false
	}
	// Only a path that is spelled out counts. A pattern would excuse every file in its folder.
	return !slices.ContainsFunc(l.readers(name), func(dir string) bool { return slices.Contains(l.reads()[dir], name) })
}

// passedOver returns the other var files that the plans of the file's root name, unless a complete one names it too.
// Plans that name none may have been made with any.
func (f Facts) passedOver(file VarFile) (others []string) {
	silent := false
	for _, p := range f.Report.Plans {
		if !file.Root.metBy(p) {
			continue
		}
		named := varFilesOf(file.tree, p)
		if p.Incomplete == "" && slices.Contains(named, file.Real) {
			return nil
		}
		others, silent = append(others, named...), silent || len(named) == 0
	}
	// A file outside every root may be that of a plan which names none, unless its neighbours are named.
	isNeighbour := func(name string) bool { return path.Dir(name) == path.Dir(file.Real) }
	if file.Root.Reach == Anywhere && silent && !slices.ContainsFunc(others, isNeighbour) {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(others)))
}

// varFilesOf returns the var files that a plan names, as paths of the repository with links followed.
func varFilesOf(tree Tree, p checks.PlanSummary) []string {
	names := slices.Clone(p.VarFiles)
	for i, name := range names {
		if !path.IsAbs(name) {
			names[i] = followLinks(tree, path.Join(followLinks(tree, p.Root)[0], name))[0]
		}
	}
	return names
}

// unplannedVarFiles returns a need for each file that was passed over, and what to say if no plan of them comes.
func (f Facts) unplannedVarFiles() (needs []Need, problems []finding.Text) {
	var others []string
	for _, file := range f.VarFiles {
		if named := f.passedOver(file); len(named) > 0 {
			needs, others = append(needs, Need{Path: file.Path}), append(others, named...)
		}
	}
	if len(needs) == 0 {
		return nil, nil
	}
	return needs, []finding.Text{finding.Textf(
		"No plan covers %s: no complete plan was made with %s. The plans name %s. Plan with each changed var file, and name it in the Action's %s or with %s.",
		needNames(needs), finding.Plural(len(needs), "it", "them"), finding.Names(slices.Compact(slices.Sorted(slices.Values(others))), mostNames),
		finding.Code("var-files"), finding.Code("steadyplan pack --var-file"))}
}
