package gate

import (
	"slices"

	"steadyplan/bot/hub"
)

// Reviewed is what the last review of a commit knew. It tells which news of a run calls for another.
type Reviewed struct {
	Selection
	// Listed are all of the commit's runs, whether they count or not.
	Listed []hub.Run
	// Covered is the verdict's.
	Covered bool
}

// Effect says whether news of a run can change the verdict.
type Effect int

// The effects.
const (
	NoEffect Effect = iota
	// OnlyWithPlans is that of a run which matters only if it has a matching artifact.
	OnlyWithPlans
	MayChange
)

// EffectOf judges a run that has started or ended.
func (r Reviewed) EffectOf(run hub.Run) Effect {
	workflow, ended := Workflow(run), hasEnded(run)
	at := r.IndexOf(run)
	seenEnded := at >= 0 && hasEnded(r.Listed[at])
	// How a run ends decides which of its workflow's runs counts.
	hasRival := slices.ContainsFunc(r.Listed, func(seen hub.Run) bool { return seen.ID != run.ID && Workflow(seen) == workflow })
	switch {
	case !r.eligible(run), seenEnded && !ended:
		return NoEffect
	case r.listed(run), slices.Contains(r.Planners, workflow), ended && !seenEnded && hasRival:
		return MayChange
	case r.Covered && !ended:
		return NoEffect
	case r.Covered, at >= 0 && seenEnded == ended:
		return OnlyWithPlans
	default:
		return MayChange
	}
}

// IndexOf returns where this attempt of the run, or a later one, is listed, or -1.
func (r Reviewed) IndexOf(run hub.Run) int {
	return slices.IndexFunc(r.Listed, func(seen hub.Run) bool { return seen.ID == run.ID && seen.Attempt >= run.Attempt })
}

func hasEnded(run hub.Run) bool { return run.Status == "completed" || run.Status == "" }
