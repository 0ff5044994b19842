package bot

import (
	"context"
	"slices"

	"steadyplan/bot/gate"
	"steadyplan/bot/hub"
)

// readRuns finds the runs that count, and their artifacts.
func (t *task) readRuns(ctx context.Context, a *assessment, facts *gate.Facts) error {
	runs, err := t.repo.Runs(ctx, a.sha)
	if err != nil {
		return err
	}
	if a.pull != nil && a.pull.Number == t.job.Pull {
		// The base may have changed before the bot first saw these runs.
		for _, run := range runs {
			if run.ID > a.memory.Stale && !run.Created.IsZero() && run.Created.Unix() < t.job.BaseChanged {
				a.memory.Stale, a.memory.Planners = run.ID, nil
			}
		}
	}
	var current []hub.Run
	for _, run := range runs {
		a.memory.Seen = max(a.memory.Seen, run.ID)
		if run.ID > a.memory.Stale {
			current = append(current, run)
		}
		if a.pull == nil && a.groupBranch == "" {
			a.groupBranch = run.HeadBranch
		}
	}
	facts.BaseChanged = len(current) < len(runs)
	facts.Runs, a.artifacts, a.emptyRun = nil, nil, false
	selection := gate.Selection{Config: facts.Config, Pull: a.pull, Twins: a.twins, Planners: a.memory.Planners}
	for _, run := range selection.Runs(current) {
		listed, err := t.repo.Artifacts(ctx, run.ID)
		if err != nil {
			return err
		}
		artifacts, seen := selection.Artifacts(run, listed)
		facts.Runs, a.artifacts = append(facts.Runs, seen), append(a.artifacts, artifacts...)
		if workflow := gate.Workflow(run); len(artifacts) > 0 && !slices.Contains(a.memory.Planners, workflow) {
			a.memory.Planners = append(slices.Clip(a.memory.Planners), workflow)
		}
		a.emptyRun = a.emptyRun || seen.Conclusion == "success" && len(listed) == 0
	}
	selection.Planners = a.memory.Planners
	a.reviewed = gate.Reviewed{Selection: selection, Listed: runs}
	return nil
}
