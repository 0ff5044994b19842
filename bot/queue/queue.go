// Package queue is the server's durable job queue: River on SQLite, in a folder that one process owns.
//
// Jobs of one group never overlap, equal reviews merge until one of them starts, and a command is stored once for
// each delivery. No repository gets all the workers, and the backlog of one waits behind the jobs of the others.
//
// It is part of the steadyplan program and is no public API.
package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"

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
	// insertions go to one writer, which runs until closed is.
	insertions chan insertion
	closed     chan struct{}
	// refused is set from a failed commit until Check finds room for another.
	refused atomic.Bool
	// share is how many jobs of one repository may run at once.
	share int

	// The writer holds mu for a whole transaction, so that a job is in waiting before it can start.
	mu sync.Mutex
	// busy maps each group with a running job to its repository.
	busy map[string]int64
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
	q := &Queue{
		store: store, insertions: make(chan insertion), closed: make(chan struct{}),
		busy: map[string]int64{}, waiting: map[string]int64{}, share: shareOf(options.Workers),
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{queue: q, options: options})
	q.river, err = river.NewClient(riversqlite.New(store.db), &river.Config{
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: options.Workers}},
		Workers:           workers,
		Logger:            slog.New(warnings{options.Logger.Handler()}),
		FetchCooldown:     20 * time.Millisecond,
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
	go q.write()
	return q, nil
}

// Close stops working and frees the folder. Jobs that did not finish, before the grace or before ctx ended, run
// again after the next Open.
func (q *Queue) Close(ctx context.Context) error {
	if err := q.river.Stop(ctx); err != nil {
		// A job is still running, so the folder stays locked until the process ends.
		return fmt.Errorf("stop the queue: %w", err)
	}
	close(q.closed)
	return q.store.close()
}

// Depth counts the jobs that are not finished.
func (q *Queue) Depth(ctx context.Context) (Depth, error) { return q.store.depth(ctx) }

// warnings passes on only River's warnings and errors; the rest repeats what package attempt logs.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
