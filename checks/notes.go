package checks

import (
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

const mostNamesInNote = 3

func notes(reviews []*review, head *source.Repo) []finding.Text {
	var rootless, sourceless, exposed []string
	for _, r := range reviews {
		if r.Plan.Root == "" && len(head.Dirs()) > 0 {
			rootless = append(rootless, r.Plan.Origin)
		}
		if r.Plan.Root != "" && r.Head == nil && len(head.Dirs()) > 0 {
			sourceless = including(sourceless, r.Plan.Root)
		}
		if r.Plan.HoldsSecrets {
			exposed = append(exposed, r.Plan.Origin)
		}
	}
	var notes []finding.Text
	if len(rootless) > 0 {
		notes = append(notes, finding.Textf(
			"The root module of %s is unclear, so its findings have no location and no fix. Name it with %s on %s or %s.",
			finding.Names(rootless, mostNamesInNote), finding.Code("--root"), finding.Code("steadyplan pack"), finding.Code("steadyplan check")))
	}
	if len(sourceless) > 0 {
		notes = append(notes, finding.Textf("The repository has no Terraform files for %s, so findings there have no location and no fix.",
			finding.Names(sourceless, mostNamesInNote)))
	}
	if len(exposed) > 0 {
		notes = append(notes, finding.Textf("%s %s sensitive values in clear text. Run %s on a plan before it is uploaded.",
			finding.Names(exposed, mostNamesInNote), finding.Plural(len(exposed), "holds", "hold"), finding.Code("steadyplan pack")))
	}
	return notes
}
