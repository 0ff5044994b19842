package checks

import (
	"io/fs"
	"path"
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

const mostNamesInNote = 3

func notes(runs []*checked, head *source.Repo) []finding.Text {
	var notes []finding.Text
	var rootless, sourceless, exposed, broken, outside []string
	for _, r := range runs {
		if err := r.Head.Err(); err != nil {
			notes = append(notes, finding.Textf("The source for %s was evaluated in part: %s. The plan was checked in full, but gets no fixes.",
				finding.Code(r.Plan.Origin), err))
		}
		if r.Plan.Root == "" && len(head.Dirs()) > 0 {
			rootless = append(rootless, r.Plan.Origin)
		}
		if r.Plan.Root != "" && r.Head == nil && len(head.Dirs()) > 0 {
			sourceless = including(sourceless, r.Plan.Root)
		}
		for _, name := range r.brokenFiles() {
			broken = including(broken, name)
		}
		for _, name := range r.Plan.VarFiles {
			if r.Head != nil && (path.IsAbs(name) || !fs.ValidPath(path.Join(r.Head.Dir, name))) {
				outside = including(outside, name)
			}
		}
		if r.Plan.HoldsSecrets {
			exposed = append(exposed, r.Plan.Origin)
		}
	}
	if len(rootless) > 0 {
		notes = append(notes, finding.Textf(
			"The root module of %s is unclear, so its findings have no location and no fix. Name it with %s on %s or %s.",
			finding.Names(rootless, mostNamesInNote), finding.Code("--root"), finding.Code("steadyplan pack"), finding.Code("steadyplan check")))
	}
	if len(sourceless) > 0 {
		notes = append(notes, finding.Textf("The repository has no Terraform files for %s, so findings there have no location and no fix.",
			finding.Names(sourceless, mostNamesInNote)))
	}
	if len(broken) > 0 {
		notes = append(notes, finding.Textf(
			"%s %s a syntax error, though the plan succeeded. The plan was checked in full and the source in part, so fixes may be missing.",
			finding.Names(broken, mostNamesInNote), finding.Plural(len(broken), "has", "have")))
	}
	if len(outside) > 0 {
		notes = append(notes, finding.Textf("%s %s outside the repository and not read. The plan's own values are used.",
			finding.Names(outside, mostNamesInNote), finding.Plural(len(outside), "is", "are")))
	}
	if len(exposed) > 0 {
		notes = append(notes, finding.Textf("%s %s sensitive values in clear text. Run %s on a plan before it is uploaded.",
			finding.Names(exposed, mostNamesInNote), finding.Plural(len(exposed), "holds", "hold"), finding.Code("steadyplan pack")))
	}
	return notes
}

// brokenFiles returns the files that a successful plan should have come from, and that do not parse.
func (r *checked) brokenFiles() []string {
	if r.Head == nil || r.Plan.Failed {
		return nil
	}
	files := slices.Clone(r.Head.VarFiles())
	for _, dir := range r.summary.Folders {
		if module := r.HeadRepo.Module(dir); module != nil {
			files = append(files, module.Files...)
		}
	}
	var names []string
	for _, file := range files {
		if file.Broken {
			names = append(names, file.Path)
		}
	}
	return names
}
