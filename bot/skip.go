package bot

import (
	"context"
	"slices"
	"time"

	"steadyplan/bot/gate"
	"steadyplan/bot/hub"
)

// lastReviewLife bounds how long a change to the config, which sends no event, can go unseen.
const lastReviewLife = time.Hour

// lastReview is kept for a commit until the next work on its check. Losing it costs only a review.
type lastReview struct {
	gate.Reviewed
	pull int
	// record is what the review left on the check.
	record string
	at     time.Time
}

func (r lastReview) bytes() int {
	const perRun, besides = 500, 2000
	return besides + perRun*len(r.Listed)
}

// keepReview lets later events be judged without another review. That takes one which left nothing undone.
func (t *task) keepReview(a *assessment) {
	last := lastReview{Reviewed: a.reviewed, pull: t.job.Pull, record: t.written, at: t.clock.Now()}
	last.Covered = a.verdict.Covered
	t.lastReviews.Put(t.lockKey(a.sha), last, last.bytes())
}

// needless reports whether the job's news of a run cannot change the verdict. Most of a repository's events are of
// workflows that plan nothing. Any doubt or failure calls for a review.
func (t *task) needless(ctx context.Context) bool {
	var last lastReview
	var known bool
	key := t.lockKey(t.job.SHA)
	// A review that is under way is worth waiting for.
	_ = t.commits.hold(ctx, key, func() error {
		last, known = t.lastReviews.Get(key)
		return nil
	})
	if !known || t.job.Pull != 0 && t.job.Pull != last.pull || t.clock.Now().Sub(last.at) > lastReviewLife {
		return false
	}
	run := t.job.Run.asListed()
	effect := last.EffectOf(run)
	if effect == gate.MayChange {
		return false
	}
	if t.shared && !t.stillHolds(ctx, last, run) {
		return false
	}
	if effect == gate.NoEffect {
		return true
	}
	listed, err := t.repo.Artifacts(ctx, run.ID)
	_, seen := last.Artifacts(run, listed)
	return err == nil && !seen.Plans
}

// stillHolds reports whether the review can judge the run, although another process may have made a newer one.
func (t *task) stillHolds(ctx context.Context, last lastReview, run hub.Run) bool {
	// GitHub announces a start twice, and any review since the first has listed the run.
	if !t.job.Run.Ended && last.IndexOf(run) >= 0 {
		return true
	}
	if record, err := t.record(ctx, t.job.SHA); err != nil || record.String() != last.record {
		return false
	}
	if !t.job.Run.Ended {
		last.Listed = append(slices.Clip(last.Listed), run)
		t.lastReviews.Put(t.lockKey(t.job.SHA), last, last.bytes())
	}
	return true
}

func (n *RunNews) asListed() hub.Run {
	run := hub.Run{ID: n.ID, Attempt: n.Attempt, WorkflowID: n.WorkflowID, Path: n.Path, Event: n.Event, Status: "in_progress"}
	if n.Ended {
		run.Status = "completed"
	}
	return run
}
