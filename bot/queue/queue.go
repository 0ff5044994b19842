// Package queue is the server's durable job queue: River on SQLite, in a folder that one process owns.
//
// Jobs of one group never overlap, equal reviews merge until one of them starts, and a command is stored once for
// each delivery. It is part of the steadyplan program and is no public API.
package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivertype"

	"steadyplan/bot"
	"steadyplan/bot/attempt"
)

// retention outlasts the 7 days for which GitHub Enterprise Server can redeliver a command.
const retention = 8 * 24 * time.Hour

// Options configure a Queue. All are required.
type Options struct {
	Dir     string
	Handler attempt.Handler
	// Workers is how many jobs run at once.
	Workers int
	// Grace is how long Close lets running jobs finish before it interrupts them.
	Grace  time.Duration
	Logger *slog.Logger
	// Observe is told of every attempt.
	Observe func(bot.Kind, attempt.Outcome, time.Duration)
}

// Queue stores jobs and works them.
type Queue struct {
	store *store
	river *river.Client[*sql.Tx]

	// mu is held across each insertion, so that no job can start between being merged into and being stored.
	mu sync.Mutex
	// busy has the groups with a running job.
	busy map[string]bool
	// waiting maps a merge key to the stored job that has yet to start. A restart forgets it, at the cost of a spare review.
	waiting map[string]int64
}

// stored is a job as the database holds it. Its kind and encoding are a stored format.
type stored struct {
	Job bot.Job `json:"job"`
	// Later marks a delayed follow-up.
	Later bool `json:"later,omitempty"`
}

func (stored) Kind() string { return "steadyplan" }

// mergeKey keeps delayed jobs apart, so that an event never has to wait for one.
func (s stored) mergeKey() string {
	key := s.Job.MergeKey()
	if key != "" && s.Later {
		return key + " later"
	}
	return key
}

// Open takes the folder, creating or migrating its database, and starts to work what is stored there.
func Open(ctx context.Context, options Options) (*Queue, error) {
	store, err := openStore(ctx, options.Dir, options.Logger)
	if err != nil {
		return nil, err
	}
	q := &Queue{store: store, busy: map[string]bool{}, waiting: map[string]int64{}}
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{queue: q, options: options})
	q.river, err = river.NewClient(riversqlite.New(store.db), &river.Config{
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: options.Workers}},
		Workers:           workers,
		Logger:            slog.New(warnings{options.Logger.Handler()}),
		FetchCooldown:     10 * time.Millisecond,
		FetchPollInterval: 200 * time.Millisecond,
		SoftStopTimeout:   options.Grace,
		// Package attempt sets the time limit and decides when to give up.
		JobTimeout:                  -1,
		MaxAttempts:                 math.MaxInt16,
		CompletedJobRetentionPeriod: retention,
		CancelledJobRetentionPeriod: retention,
	})
	if err == nil {
		err = q.river.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the queue: %w", err), store.close())
	}
	return q, nil
}

// Close stops working and frees the folder. Jobs that did not finish, before the grace or before ctx ended, run
// again after the next Open.
func (q *Queue) Close(ctx context.Context) error {
	if err := q.river.Stop(ctx); err != nil {
		// A job is still running, so the folder stays locked until the process ends.
		return fmt.Errorf("stop the queue: %w", err)
	}
	return q.store.close()
}

// Add stores the jobs of a delivery, all or none. They are on disk when it returns.
func (q *Queue) Add(ctx context.Context, _ string, jobs []bot.Job) error {
	batch := make([]bot.FollowUp, len(jobs))
	for i, job := range jobs {
		batch[i].Job = job
	}
	return q.insert(ctx, batch, nil)
}

// insert stores jobs and, in the same transaction, completes the job that they follow, if any.
func (q *Queue) insert(ctx context.Context, jobs []bot.FollowUp, parent *river.Job[stored]) error {
	q.mu.Lock()
	defer q.mu.Unlock()

	tx, err := q.store.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()

	added := map[string]int64{}
	for _, job := range jobs {
		args := stored{Job: job.Job, Later: job.Delay > 0}
		key := args.mergeKey()
		if q.waiting[key] != 0 || added[key] != 0 {
			continue
		}
		var options river.InsertOpts
		if args.Later {
			options.ScheduledAt = time.Now().Add(job.Delay)
		}
		if key == "" && parent == nil {
			// A command names its delivery, so equal arguments mean a redelivery.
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
	if parent != nil {
		if _, err := river.JobCompleteTx[*riversqlite.Driver](ctx, tx, parent); err != nil {
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	maps.Copy(q.waiting, added)
	return nil
}

// Depth counts the jobs that are not finished.
func (q *Queue) Depth(ctx context.Context) (Depth, error) { return q.store.depth(ctx) }

// warnings passes on only River's warnings and errors; the rest repeats what package attempt logs.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
