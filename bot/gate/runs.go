package gate

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
	"steadyplan/checks/config"
)

// Selection says which of a commit's runs are about one change.
type Selection struct {
	Config config.Config
	// Pull is nil for a merge queue's commit.
	Pull *hub.Pull
	// Twins counts the other open pull requests from the same branch, whose runs GitHub does not tell apart.
	Twins int
	// Planners are the workflows that have had a plan for the commit. A re-run takes a run's artifacts away.
	Planners []string
}

// Workflow returns a short name that the runs of one workflow share.
func Workflow(run hub.Run) string {
	const length = 8
	return marker.Digest(fmt.Sprint(run.WorkflowID, cmp.Or(workflowFile(run), run.Name)))[:length]
}

// Runs returns each workflow's run that counts, in a fixed order.
func (s Selection) Runs(all []hub.Run) []hub.Run {
	byWorkflow := map[string][]hub.Run{}
	for _, run := range all {
		if s.eligible(run) {
			byWorkflow[Workflow(run)] = append(byWorkflow[Workflow(run)], run)
		}
	}
	var chosen []hub.Run
	for _, runs := range byWorkflow {
		slices.SortFunc(runs, func(a, b hub.Run) int { return cmp.Or(slices.Compare(s.fit(b), s.fit(a)), cmp.Compare(b.ID, a.ID)) })
		for i, run := range runs {
			if i == 0 || i <= s.Twins && !s.namesOnlyThisPull(run) && slices.Equal(s.fit(run), s.fit(runs[0])) {
				chosen = append(chosen, run)
			}
		}
	}
	slices.SortFunc(chosen, func(a, b hub.Run) int {
		return cmp.Or(cmp.Compare(a.WorkflowID, b.WorkflowID), cmp.Compare(b.ID, a.ID))
	})
	return chosen
}

func (s Selection) eligible(run hub.Run) bool {
	listed := s.listed(run)
	if listed && !matchesAny(s.Config.Workflows, workflowFile(run)) && !matchesAny(s.Config.Workflows, path.Base(workflowFile(run))) {
		return false
	}
	switch run.Event {
	case "", "push", "workflow_dispatch", "merge_group":
	case "pull_request":
		if s.Pull == nil {
			return false
		}
	case "pull_request_target":
		// Such a run plans the default branch, unless its workflow checks out the pull request.
		return listed && s.Pull != nil
	default:
		return false
	}
	// Anybody can push the same commit to a fork, and so start a run of it here.
	return s.Pull == nil || run.HeadRepository.ID == 0 || s.Pull.Head.Repo.ID == 0 || run.HeadRepository.ID == s.Pull.Head.Repo.ID
}

// listed reports whether the config's list decides on the run. One that GitHub gives no path for goes by its artifacts.
func (s Selection) listed(run hub.Run) bool { return len(s.Config.Workflows) > 0 && run.Path != "" }

// fit ranks the runs of one workflow. The newest is not always the best: it may be a push's, or one that
// skipped every job, and of two runs in a concurrency group it may be the one that was cancelled.
func (s Selection) fit(run hub.Run) []int {
	traits := []bool{
		s.Pull == nil || run.HeadBranch == s.Pull.Head.Ref,
		run.Conclusion != "skipped",
		// With a twin, the cancelled run may be the only one against this base.
		run.Conclusion != "cancelled" || s.Twins > 0,
		run.Event != "push",
		s.Twins > 0 && s.namesOnlyThisPull(run),
	}
	rank := make([]int, len(traits))
	for i, has := range traits {
		if has {
			rank[i] = 1
		}
	}
	return rank
}

func (s Selection) namesOnlyThisPull(run hub.Run) bool {
	return s.Pull != nil && len(run.PullRequests) == 1 && run.PullRequests[0].Number == s.Pull.Number
}

// workflowFile drops the ref that GitHub may add to a workflow's path.
func workflowFile(run hub.Run) string {
	file, _, _ := strings.Cut(run.Path, "@")
	return file
}

// Artifacts returns a run's plans to read, and the run as Decide sees it.
func (s Selection) Artifacts(run hub.Run, all []hub.Artifact) ([]hub.Artifact, Run) {
	// A partial re-run leaves the other jobs' artifacts, and lists a repeated job's under the same name twice.
	newest := map[string]hub.Artifact{}
	for _, artifact := range all {
		if matchesAny(s.Config.Artifacts, artifact.Name) && artifact.ID >= newest[artifact.Name].ID {
			newest[artifact.Name] = artifact
		}
	}
	seen := Run{Name: cmp.Or(run.Name, workflowFile(run), "a workflow"), Started: cmp.Or(run.Started, run.Created)}
	planned := slices.Contains(s.Planners, Workflow(run))
	seen.Plans = len(newest) > 0 || planned || s.listed(run)
	// A twin's run may have had nothing to plan.
	seen.Lost = len(newest) == 0 && planned && s.Twins == 0
	if hasEnded(run) {
		seen.Conclusion = cmp.Or(run.Conclusion, "unknown")
	}
	var artifacts []hub.Artifact
	for _, name := range slices.Sorted(maps.Keys(newest)) {
		// Until a re-run ends, nobody knows which of the earlier plans it will replace.
		if !seen.pending() || run.Attempt <= 1 || newest[name].Created.After(run.Started) {
			artifacts = append(artifacts, newest[name])
		}
	}
	return artifacts, seen
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}
