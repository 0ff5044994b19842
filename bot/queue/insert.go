package queue

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"steadyplan/bot"
)

// insertion asks the writer to store jobs.
type insertion struct {
	jobs []bot.FollowUp
	done chan error
}

// Add stores the jobs of a delivery, all or none. They are on disk when it returns.
func (q *Queue) Add(_ context.Context, _ string, jobs []bot.Job) error {
	batch := make([]bot.FollowUp, len(jobs))
	for i, job := range jobs {
		batch[i].Job = job
	}
	return q.insert(batch)
}

func (q *Queue) insert(jobs []bot.FollowUp) error {
	if len(jobs) == 0 {
		return nil
	}
	request := insertion{jobs, make(chan error, 1)}
	select {
	case q.insertions <- request:
		return <-request.done
	case <-q.closed:
		return errors.New("the queue is closed")
	}
}

// write commits together all that arrived during the last commit, so that a burst or a slow disk builds no backlog.
func (q *Queue) write() {
	for {
		var batch []insertion
		select {
		case first := <-q.insertions:
			batch = q.gather(first)
		case <-q.closed:
			return
		}
		var jobs []bot.FollowUp
		for _, request := range batch {
			jobs = append(jobs, request.jobs...)
		}
		err := q.store.explain(q.commit(context.Background(), jobs))
		if err != nil {
			q.refused.Store(true)
		}
		for _, request := range batch {
			request.done <- err
		}
	}
}

func (q *Queue) gather(batch ...insertion) []insertion {
	for {
		select {
		case next := <-q.insertions:
			batch = append(batch, next)
		default:
			return batch
		}
	}
}

func (q *Queue) commit(ctx context.Context, jobs []bot.FollowUp) error {
	q.mu.Lock()
	defer q.mu.Unlock()

	tx, err := q.store.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()

	added, ahead := map[string]int64{}, backlogs{}
	for _, job := range jobs {
		args := stored{Job: job.Job, Later: job.Delay > 0}
		key := args.mergeKey()
		if q.waiting[key] != 0 || added[key] != 0 {
			continue
		}
		var options river.InsertOpts
		if args.Later {
			options.ScheduledAt = time.Now().Add(job.Delay)
		} else if options.Priority, err = ahead.join(ctx, tx, job.Job.RepositoryID, q.share); err != nil {
			return err
		}
		if key == "" {
			// A command names its delivery, so an equal one is a redelivery.
			options.UniqueOpts = river.UniqueOpts{ByArgs: true, ByState: rivertype.JobStates()}
		}
		result, err := q.river.InsertTx(ctx, tx, args, &options)
		if err != nil {
			return err
		}
		if key != "" {
			added[key] = result.Job.ID
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	maps.Copy(q.waiting, added)
	return nil
}
