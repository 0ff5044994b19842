package queue

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"steadyplan/bot/attempt"
)

const (
	// turnDelay is how soon a job looks again whether it is its turn. It gives up its worker meanwhile.
	turnDelay = 200 * time.Millisecond
	// diskDelay is how soon a job runs again whose follow-ups found no room. That is no fault of its own, and costs no attempt.
	diskDelay = time.Minute
)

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
	case notYet:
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
			return river.JobSnooze(diskDelay)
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
	// notYet: its group has a running job, or its repository its share of the workers.
	notYet
	// superseded: an equal job has yet to start, and will see all that this one would.
	superseded
)

// claim takes the job's group. From then on nothing merges into the job, so an event during a review causes another.
func (q *Queue) claim(job *river.Job[stored]) turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	key, group, repository := job.Args.mergeKey(), job.Args.Job.Group(), job.Args.Job.RepositoryID
	if twin := q.waiting[key]; twin != 0 && twin != job.ID {
		return superseded
	}
	if _, busy := q.busy[group]; busy || q.running(repository) >= q.share {
		return notYet
	}
	q.busy[group] = repository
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
