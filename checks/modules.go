package checks

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"steadyplan/checks/finding"
	"steadyplan/checks/inputs"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/upgrade"
)

// Release is the part of a version number that a change calls for raising.
type Release string

// The releases.
const (
	Major Release = "major"
	Minor Release = "minor"
	Patch Release = "patch"
)

// ModuleSummary describes one changed module that was compared with its base.
type ModuleSummary struct {
	Path    string
	Release Release
	// Reasons are those for that release, a sentence each. A patch has none.
	Reasons []finding.Text
	// Guide is HCL with the moved blocks that users must write themselves, or empty.
	Guide string
}

// openModules finds the published modules that the change bears on, and gives each a run with an empty plan.
func openModules(review *rule.Review, request Request) []*checked {
	head, base := review.HeadRepo, review.BaseRepo
	if head == nil {
		return nil
	}
	if review.Roles = rolesIn(head, request); base == nil {
		return nil
	}
	var modules []*checked
	changed := map[string]bool{}
	for _, dir := range head.Dirs() {
		changed[dir] = review.Roles.Shipped(dir) && (head.Changed(base, dir) || dataChanged(head, base, dir))
	}
	for _, dir := range head.Dirs() {
		if !review.Roles.Shipped(dir) || !slices.ContainsFunc(head.Uses(dir), func(used string) bool { return changed[used] }) {
			continue
		}
		empty := &plan.Plan{Root: dir, Origin: dir, OpenTofu: slices.ContainsFunc(head.Module(dir).Files, isTofuFile)}
		r := &checked{Run: &rule.Run{Review: review, Plan: empty, NoPlan: true, Matches: &match.Result{}, Folders: head.Uses(dir)}}
		r.openSource()
		modules, review.Modules = append(modules, r), append(review.Modules, r.Run)
	}
	return modules
}

func isTofuFile(file *source.File) bool { return strings.Contains(path.Base(file.Path), ".tofu") }

func rolesIn(repo *source.Repo, request Request) upgrade.Roles {
	if request.OnlyModules && len(request.Config.Modules) == 0 {
		return upgrade.Guessed(repo)
	}
	return upgrade.Listed(repo, request.Config.Modules)
}

// dataChanged reports whether a file differs that the module reads with file, templatefile or the like.
func dataChanged(head, base *source.Repo, dir string) bool {
	return slices.ContainsFunc(head.Reads(dir), func(pattern string) bool {
		names, _ := doublestar.Glob(head.FS(), pattern, doublestar.WithFilesOnly()) // What cannot be listed is not read by a plan either.
		return slices.ContainsFunc(names, func(name string) bool {
			now, _ := fs.ReadFile(head.FS(), name)
			before, _ := fs.ReadFile(base.FS(), name)
			return !bytes.Equal(now, before)
		})
	})
}

// releasesOf goes by the findings before the config has had its say: to silence a rule mends no break.
func releasesOf(review *rule.Review, request Request, modules []*checked) []ModuleSummary {
	inFolder, fixed := map[string][]finding.Finding{}, map[string]bool{}
	for _, r := range modules {
		for _, f := range r.Findings {
			inFolder[path.Dir(f.File)] = append(inFolder[path.Dir(f.File)], f)
			fixed[f.Subject] = fixed[f.Subject] || f.Fix != nil
		}
	}
	var summaries []ModuleSummary
	for _, r := range modules {
		findings := r.Findings
		if review.Roles[r.Plan.Root] == upgrade.Part {
			findings = inFolder[r.Plan.Root]
		}
		r.guard("the review", func() {
			summary := r.release(findings)
			summary.Guide = inputs.UpgradeGuide(r.Run, fixed)
			summaries = append(summaries, summary)
			r.checkCompared()
		})
	}
	leaveToOwners(modules)
	if review.Roles != nil && slices.ContainsFunc(review.BaseRepo.Dirs(), func(dir string) bool { return review.HeadRepo.Module(dir) == nil }) {
		for dir, role := range rolesIn(review.BaseRepo, request) {
			if role == upgrade.Published && review.HeadRepo.Module(dir) == nil {
				summaries = append(summaries, ModuleSummary{Path: dir, Release: Major, Reasons: []finding.Text{finding.Textf("The module is removed.")}})
			}
		}
	}
	slices.SortFunc(summaries, func(a, b ModuleSummary) int { return strings.Compare(a.Path, b.Path) })
	return summaries
}

// leaveToOwners drops what a module's callers found in it, where its own review says the same.
func leaveToOwners(modules []*checked) {
	owners := map[string]*checked{}
	for _, r := range modules {
		for _, f := range r.Findings {
			if f.Rule == inputs.BreakingUpgrade && strings.HasPrefix(f.Subject, r.Plan.Root+": ") {
				owners[f.Subject] = r
			}
		}
	}
	for _, r := range modules {
		r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool { return owners[f.Subject] != nil && owners[f.Subject] != r })
	}
}

func (r *checked) release(findings []finding.Finding) ModuleSummary {
	summary := ModuleSummary{Path: r.Plan.Root, Release: Patch}
	broken, added := inputs.InterfaceChanges(r.Run)
	if r.Base != nil && r.Base.Top.Module.Broken {
		// No problem is made of it, or the change that mends the file could never pass.
		broken = append(broken, finding.Textf("The base has a file that does not parse, so a break cannot be ruled out."))
	}
	if r.Roles[r.Plan.Root] == upgrade.Part && !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Rule == inputs.BreakingInput }) {
		broken = nil
	}
	seen := map[string]bool{}
	for _, f := range findings {
		if f.Rule == inputs.BreakingUpgrade && !seen[f.Subject] {
			seen[f.Subject], broken = true, append(broken, f.Summary)
		}
	}
	switch {
	case len(broken) > 0:
		summary.Release, summary.Reasons = Major, broken
	case len(added) > 0:
		summary.Release, summary.Reasons = Minor, added
	}
	return summary
}

// checkCompared makes a problem of whatever hid a part of the module: with no plan, the source is all there is.
func (r *checked) checkCompared() {
	dir := r.Plan.Root
	if comparison := r.Upgrade(); comparison != nil && comparison.Err() != nil {
		r.problems = append(r.problems, finding.Textf("The module %s was not compared in full: %s.", finding.Code(dir), comparison.Err()))
	}
	if r.HeadRepo.Module(dir).Broken {
		r.problems = append(r.problems, finding.Textf("The module %s has a file that does not parse. %s says where.", finding.Code(dir), finding.Code("terraform validate")))
	}
}

// addUnplanned says what a review of modules alone leaves unchecked.
func (r *Report) addUnplanned(review *rule.Review) {
	head, base := review.HeadRepo, review.BaseRepo
	changed, users := map[string]bool{}, map[string]bool{}
	for _, dir := range head.Dirs() {
		if review.Roles[dir] == 0 && head.Changed(base, dir) {
			changed[dir] = true
		}
	}
	for _, name := range head.FilesBelow(".", func(name string) bool { return source.IsVarFile(name) || source.IsUnitFile(name) }) {
		now, _ := head.Read(name) // A file that cannot be read is among the LimitErrors.
		if before, _ := base.Read(name); !bytes.Equal(now, before) && review.Roles.Nearest(head, path.Dir(name)) == 0 {
			changed[name] = true
		}
	}
	for _, module := range review.Modules {
		for _, root := range head.RootsOf(module.Plan.Root) {
			if review.Roles[root] == 0 {
				users[root] = true
			}
		}
	}
	if len(changed) > 0 {
		r.Problems = append(r.Problems, finding.Textf("%s changed, and only a plan can show what that does. Name the plan or, for a module, list its folder under %s in the config.",
			finding.Names(slices.Sorted(maps.Keys(changed)), mostNamesInNote), finding.Code("modules")))
	}
	if len(users) > 0 {
		r.Notes = append(r.Notes, finding.Textf("%s %s a changed module, and no plan was given.",
			finding.Names(slices.Sorted(maps.Keys(users)), mostNamesInNote), finding.Plural(len(users), "uses", "use")))
	}
}
