package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"steadyplan/checks/config"
	"steadyplan/checks/finding"
)

const mostNames = 10

func runNames(runs []Run) finding.Text {
	var names []string
	for _, run := range runs {
		names = append(names, run.Name)
	}
	return finding.Textf("%s %s", finding.Plural(len(runs), "the run of", "the runs of"), finding.Names(names, mostNames))
}

func needNames(needs []Need) finding.Text {
	var names []string
	for _, need := range needs {
		names = append(names, need.Path)
	}
	return finding.Names(names, mostNames)
}

func span(d time.Duration) string {
	if minutes := int(d / time.Minute); d%time.Minute == 0 {
		return fmt.Sprintf("%d %s", minutes, finding.Plural(minutes, "minute", "minutes"))
	}
	return d.String()
}

func (f Facts) waits(awaited []Run, unmet []Need) []finding.Text {
	var waits []finding.Text
	if len(unmet) > 0 {
		waits = append(waits, finding.Textf("Waiting for a plan of %s.", needNames(unmet)))
	}
	if len(awaited) == 0 {
		return slices.Concat(waits, []finding.Text{finding.Textf("No plan run has started yet.")}, f.hints())
	}
	return append(waits, finding.Textf("Waiting for %s to finish.", runNames(awaited)))
}

func runFailed(run Run) finding.Text {
	name := finding.Code(run.Name)
	if run.Conclusion == "action_required" {
		return finding.Textf("The run of %s needs a maintainer's approval. Approve it, and its plans are reviewed when it ends.", name)
	}
	ending := map[string]string{"cancelled": "was cancelled", "timed_out": "timed out", "startup_failure": "failed to start"}
	return finding.Textf("The run of %s %s, so plans may be missing or old. Read its log, then re-run it.",
		name, cmp.Or(ending[run.Conclusion], "failed"))
}

func plansLost(run Run) finding.Text {
	return finding.Textf("The workflow %s had plans for this commit, and its latest run has none. Re-run it.", finding.Code(run.Name))
}

// exemptions keep a green check from seeming to vouch for Terraform that no plan was asked for.
func (f Facts) exemptions() []finding.Text {
	var notes []finding.Text
	var removed []Need
	for _, dir := range f.Removed {
		removed = append(removed, Need{Path: dir, Folders: []string{dir}, Reach: Root})
	}
	if removed = f.unmet(removed); len(removed) > 0 {
		notes = append(notes, finding.Textf("This removes %s, and a folder that is gone has no plan to check. "+
			"Whatever its state holds keeps running, unmanaged, unless it was destroyed first or another root takes the state over.", needNames(removed)))
	}
	if unlisted := f.unmet(f.Unlisted); len(unlisted) > 0 {
		notes = append(notes, finding.Textf("The change to %s was not checked: no folder listed under %s in %s uses it.",
			needNames(unlisted), finding.Code("roots"), finding.Code(config.Path)))
	}
	if unused := f.unmet(f.Unused); len(unused) > 0 {
		notes = append(notes, finding.Textf("The change to %s was not checked: a template is planned through a stack, and no stack here uses it.", needNames(unused)))
	}
	return notes
}

func (f Facts) neverStarted(unmet []Need, patience time.Duration) []finding.Text {
	return append([]finding.Text{finding.Textf(
		"No plan run started within %s, so there is no plan of %s. Check the plan workflow's triggers and path filters, then push again.",
		span(patience), needNames(unmet))}, f.hints()...)
}

func neverFinished(awaited []Run, unmet []Need, patience time.Duration) finding.Text {
	text := finding.Textf("The wait for %s timed out after %s.", runNames(awaited), span(patience))
	if len(unmet) > 0 {
		text = finding.Sentences(text, finding.Textf("There is no plan of %s.", needNames(unmet)))
	}
	return finding.Sentences(text, finding.Textf("Plans that still arrive are reviewed. Re-run what is stuck, or raise %s in %s.",
		finding.Code("timeout"), finding.Code(config.Path)))
}

func (f Facts) uncovered(unmet []Need) []finding.Text {
	var problems []finding.Text
	var absent []Need
	for _, need := range unmet {
		at := slices.IndexFunc(f.Report.Plans, need.metBy)
		if at < 0 {
			absent = append(absent, need)
			continue
		}
		problems = append(problems, finding.Textf("The plan that covers %s is incomplete (%s). Plan the whole root.",
			finding.Code(need.Path), f.Report.Plans[at].Incomplete))
	}
	if len(absent) == 0 {
		return problems
	}
	text := finding.Textf("No plan covers %s. Have the plan workflow upload one in an artifact named %s.",
		needNames(absent), finding.Code(strings.Join(f.Config.Artifacts, ", ")))
	if len(f.Config.Roots) == 0 {
		text = finding.Sentences(text, finding.Textf("If it is never planned, list the folders that are under %s in %s.",
			finding.Code("roots"), finding.Code(config.Path)))
	}
	problems = append(problems, text)
	if failed := slices.DeleteFunc(slices.Clone(f.Runs), func(r Run) bool { return r.Plans || !r.failed() }); len(failed) > 0 {
		problems = append(problems, finding.Textf(
			"No plan came from %s, which failed, was cancelled or awaits approval. If it should plan, read its log and re-run it.", runNames(failed)))
	}
	return append(problems, f.hints()...)
}

// hints name the likely reasons for a missing plan.
func (c Circumstances) hints() []finding.Text {
	var hints []finding.Text
	add := func(applies bool, format string, args ...any) {
		if applies {
			hints = append(hints, finding.Textf(format, args...))
		}
	}
	add(c.BaseChanged, "The base branch changed, and the earlier runs planned against the old one. A re-run would too: push a commit, or close and reopen the pull request.")
	add(c.Conflict, "GitHub starts no run while the pull request has a merge conflict. Resolve it first.")
	add(c.Fork, "A fork's runs get no secrets, so they often cannot plan. A writer can push the commits to a branch of this repository.")
	add(c.Dependabot, "Dependabot's runs get only Dependabot secrets. Give it the credentials for planning, or push a commit to its branch.")
	add(c.Draft, "If the plan workflow skips drafts, have it run on %s and mark this one ready.", finding.Code("ready_for_review"))
	add(c.MergeGroup, "In a merge queue the plan workflow must also run on %s.", finding.Code("merge_group"))
	return hints
}
