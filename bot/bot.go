// Package bot turns GitHub's events into jobs, and does them: it reviews pull requests and obeys commands.
//
// An event only says where to look. A review reads the present facts from GitHub, lets package gate decide, and
// writes the difference, so duplicates, reordering and crashes need no special cases.
//
// It is part of the steadyplan program and is no public API.
package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"time"

	"steadyplan/bot/hub"
	"steadyplan/bot/memory"
	"steadyplan/bot/recent"
	"steadyplan/bot/snapshot"
	"steadyplan/checks/rule"
)

const (
	blobCacheBytes   = 64 << 20
	reportCacheBytes = 32 << 20
	lastReviewBytes  = 16 << 20
)

// busyPause frees the worker of a job that has waited long for memory.
const busyPause = 30 * time.Second

// Options configure a Bot. AppID and PrivateKey are required.
type Options struct {
	AppID int64
	// PrivateKey is the App's key, in PEM.
	PrivateKey []byte
	// APIURL is the REST base, used as given. The default is https://api.github.com.
	APIURL string
	// Transport carries every request, to the API and to its download hosts.
	Transport http.RoundTripper
	Logger    *slog.Logger
	// Now and Sleep stand in for the clock.
	Now   func() time.Time
	Sleep func(context.Context, time.Duration) error
	// Rules are those to run; nil stands for all.
	Rules []*rule.Rule
	// MemoryBytes is what reviews may take together. The default is memory.DefaultBytes.
	MemoryBytes int64
	// Shared is set when other processes take jobs from the same queue, which then merges none.
	Shared bool
}

// Bot does jobs. It is safe for concurrent use, and keeps nothing that a restart would miss.
type Bot struct {
	app         *hub.App
	clock       hub.Clock
	log         *slog.Logger
	rules       []*rule.Rule
	shared      bool
	commits     locks
	memory      *memory.Budget
	blobs       *recent.Cache[[]byte]
	reports     *recent.Cache[planCheck]
	lastReviews *recent.Cache[lastReview]
}

// New checks the options. It sends no request.
func New(options Options) (*Bot, error) {
	clock := hub.Clock{Now: options.Now, Sleep: options.Sleep}
	if clock.Now == nil {
		clock.Now = time.Now
	}
	if clock.Sleep == nil {
		clock.Sleep = sleep
	}
	if options.Transport == nil {
		options.Transport = http.DefaultTransport
	}
	app, err := hub.NewApp(hub.Options{
		AppID: options.AppID, PrivateKey: options.PrivateKey, APIURL: options.APIURL, Transport: options.Transport, Clock: clock,
	})
	if err != nil {
		return nil, err
	}
	return &Bot{
		app: app, clock: clock, log: cmp.Or(options.Logger, slog.New(slog.DiscardHandler)), rules: options.Rules,
		blobs: recent.New[[]byte](blobCacheBytes), reports: recent.New[planCheck](reportCacheBytes),
		lastReviews: recent.New[lastReview](lastReviewBytes), shared: options.Shared,
		memory: memory.NewBudget(cmp.Or(options.MemoryBytes, memory.DefaultBytes)),
	}, nil
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}

// task is one attempt at a job.
type task struct {
	*Bot
	job       Job
	log       *slog.Logger
	repo      *hub.Repo
	store     *snapshot.Store
	followUps []FollowUp
	// head is the commit whose check answers for this job, as far as it is known, and checked is set once that is right.
	head    string
	checked bool
	// written is the record that the job left on a check.
	written string
	// mayDouble is set once a failed write may still land.
	mayDouble bool
}

// Handle does one job, and is safe to repeat. After an error the job should be tried again, no sooner than a
// *WaitError says. On the last attempt, or when a wait has run out, a failure is also reported on the check.
func (b *Bot) Handle(ctx context.Context, job Job, lastAttempt bool) ([]FollowUp, error) {
	t, err := b.begin(ctx, job)
	if err != nil {
		return nil, err
	}
	err = guarded(func() error { return t.run(ctx) })
	t.followLateWrites()
	hopeless := hub.Forbidden(err) || errors.Is(err, hub.ErrTreeTooLarge)
	switch {
	case err == nil:
		return t.followUps, nil
	case hub.Limited(err) || errors.Is(ctx.Err(), context.Canceled):
		return nil, withWait(err)
	case !lastAttempt && !hopeless:
		if t.overdue(ctx) {
			err = errors.Join(err, t.reportFailure(ctx, err))
		}
		return nil, withWait(err)
	case t.checked:
		// The check is right, and its wait must still end.
		t.log.Error("gave up on what is left besides the check", "error", err)
		return t.followUps, nil
	}
	if failure := t.reportFailure(ctx, err); failure != nil || lastAttempt {
		return nil, withWait(errors.Join(err, failure))
	}
	t.log.Error("gave up, as another attempt would fail alike", "error", err)
	return nil, nil
}

// Abandon says why a job will not be done, on its check or in reply to its command, and does none of its work.
func (b *Bot) Abandon(ctx context.Context, job Job, cause error) error {
	t, err := b.begin(ctx, job)
	if err != nil {
		return err
	}
	return withWait(guarded(func() error { return t.reportFailure(ctx, cause) }))
}

func (b *Bot) begin(ctx context.Context, job Job) (*task, error) {
	if job.Version != JobVersion {
		return nil, fmt.Errorf("the job has format %d, and this release reads format %d", job.Version, JobVersion)
	}
	repo, err := b.app.Repo(job.Installation, job.Owner, job.Repository)
	if err != nil {
		return nil, err
	}
	return &task{
		Bot: b, job: job, repo: repo, store: snapshot.NewStore(ctx, repo, b.clock, b.blobs), head: job.SHA,
		log: b.log.With("repository", job.Owner+"/"+job.Repository, "kind", job.Kind, "pull", job.Pull),
	}, nil
}

func (t *task) run(ctx context.Context) error {
	switch job := t.job; {
	case job.Run != nil && t.needless(ctx):
		t.log.Debug("skipped an event that cannot change the verdict", "run", job.Run.ID)
		return nil
	case job.Run != nil && !t.shared:
		// Without the run's name, the queue merges the reviews that several runs call for.
		job.Run = nil
		t.follow(job)
		return nil
	case job.Kind == Comment && job.Command != nil:
		return t.obey(ctx)
	case job.Kind == ReviewGroup:
		return t.reviewGroup(ctx)
	case job.Pull == 0:
		return t.locate(ctx)
	case job.Kind == Review || job.Kind == Rerun:
		return t.reviewPull(ctx)
	case job.Kind == ApplyFixes:
		return t.applyFixes(ctx)
	default:
		return fmt.Errorf("unknown kind of job %q", job.Kind)
	}
}

func (t *task) follow(job Job) { t.followUps = append(t.followUps, FollowUp{Job: job}) }

// guarded turns a panic into an error. Only the runtime's own messages are sure to quote no value of a plan.
func guarded(work func() error) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case runtime.Error:
			err = fmt.Errorf("a bug in steadyplan: %w", fault)
		default:
			err = fmt.Errorf("a bug in steadyplan: a panic with a %T", fault)
		}
	}()
	return work()
}

func withWait(err error) error {
	if limit, ok := errors.AsType[*hub.LimitError](err); ok {
		return &WaitError{Wait: limit.Wait, Err: err}
	}
	if errors.Is(err, memory.ErrBusy) {
		return &WaitError{Wait: busyPause, Err: err}
	}
	return err
}

// RedeliverFailed asks GitHub to send again the webhooks that never arrived, and returns how many it asked for.
func (b *Bot) RedeliverFailed(ctx context.Context) (int, error) {
	failed, err := b.app.FailedDeliveries(ctx)
	if err != nil {
		return 0, withWait(err)
	}
	count, err := b.app.Redeliver(ctx, slices.DeleteFunc(failed, func(d hub.Delivery) bool {
		return d.Event != "" && eventReaders[d.Event] == nil
	}))
	return count, withWait(err)
}
