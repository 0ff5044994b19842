package queue

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"steadyplan/bot/attempt"
)

// turnDelay is how soon a job looks again whether its group is free. It gives up its worker meanwhile.
const turnDelay = 200 * time.Millisecond

type worker struct {
	river.WorkerDefaults[stored]
	queue   *Queue
	options Options
}

// Work runs one attempt, once it is the job's turn.
func (w *worker) Work(ctx context.Context, job *river.Job[stored]) error {
	switch w.queue.claim(job) {
	case superseded:
		return nil
	case groupBusy:
		return river.JobSnooze(turnDelay)
	}
	defer w.queue.release(job)

	start := time.Now()
	result := attempt.Attempt{Job: job.Args.Job, Number: job.Attempt, Since: job.CreatedAt}.Run(ctx, w.options.Handler, w.options.Logger)
	w.options.Observe(job.Args.Job.Kind, result.Outcome, time.Since(start))

	switch result.Outcome {
	case attempt.Done:
		if err := w.queue.insert(result.FollowUps); err != nil {
			w.options.Logger.ErrorContext(ctx, "could not store a job's follow-ups, so it will run again", "error", err)
			return fmt.Errorf("store the follow-ups: %w", err)
		}
		return nil
	case attempt.Wait, attempt.Interrupted:
		w.queue.putBack(job)
		return river.JobSnooze(result.Delay)
	case attempt.GiveUp:
		return river.JobCancel(result.Err)
	default:
		job.ScheduledAt = time.Now().Add(result.Delay)
		return result.Err
	}
}

// NextRetry hands River the time that Work chose. Where it chose none, River's own back-off applies.
func (w *worker) NextRetry(job *river.Job[stored]) time.Time {
	if job.ScheduledAt.Before(time.Now()) {
		return time.Time{}
	}
	return job.ScheduledAt
}

type turn int

const (
	claimed turn = iota
	groupBusy
	// superseded: an equal job has yet to start, and will see all that this one would.
	superseded
)

// claim takes the job's group. From then on nothing merges into the job, so an event during a review causes another.
func (q *Queue) claim(job *river.Job[stored]) turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	key, group := job.Args.mergeKey(), job.Args.Job.Group()
	if twin := q.waiting[key]; twin != 0 && twin != job.ID {
		return superseded
	}
	if q.busy[group] {
		return groupBusy
	}
	q.busy[group] = true
	delete(q.waiting, key)
	return claimed
}

func (q *Queue) release(job *river.Job[stored]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.busy, job.Args.Job.Group())
}

// putBack lets events merge into the job again, so that they do not pile up behind a rate limit.
func (q *Queue) putBack(job *river.Job[stored]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if key := job.Args.mergeKey(); key != "" && q.waiting[key] == 0 {
		q.waiting[key] = job.ID
	}
}
