package queue

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"steadyplan/bot"
	"steadyplan/bot/attempt"
)

const patience = time.Minute

// call is an attempt in progress, which lasts until the test ends it.
type call struct {
	job  bot.Job
	last bool
	end  chan func() ([]bot.FollowUp, error)
}

func (c call) succeed(next ...bot.FollowUp) {
	c.end <- func() ([]bot.FollowUp, error) { return next, nil }
}

func (c call) fail(err error) { c.end <- func() ([]bot.FollowUp, error) { return nil, err } }

// rig is a queue whose jobs the test does itself. It fails the test when two of one group overlap.
type rig struct {
	*Queue
	t       *testing.T
	calls   chan call
	running sync.Map
	stop    func()
}

func options(dir string, handler attempt.Handler) Options {
	return Options{
		Dir: dir, Handler: handler, Workers: 4, Grace: time.Millisecond,
		Logger: slog.New(slog.DiscardHandler), Observe: func(bot.Kind, attempt.Outcome, time.Duration) {},
	}
}

func open(t *testing.T, dir string) *rig {
	t.Helper()
	r := &rig{t: t, calls: make(chan call, 100)}
	var err error
	if r.Queue, err = Open(t.Context(), options(dir, r)); err != nil {
		t.Fatal(err)
	}
	r.stop = sync.OnceFunc(func() {
		if err := r.Close(context.Background()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(r.stop)
	return r
}

func (r *rig) Handle(ctx context.Context, job bot.Job, last bool) ([]bot.FollowUp, error) {
	if _, overlaps := r.running.LoadOrStore(job.Group(), true); overlaps {
		r.t.Errorf("two jobs of %s overlap", job.Group())
	}
	defer r.running.Delete(job.Group())
	c := call{job, last, make(chan func() ([]bot.FollowUp, error), 1)}
	r.calls <- c
	select {
	case end := <-c.end:
		return end()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *rig) add(jobs ...bot.Job) {
	r.t.Helper()
	for _, job := range jobs {
		if err := r.Add(r.t.Context(), job.Delivery, []bot.Job{job}); err != nil {
			r.t.Fatal(err)
		}
	}
}

func (r *rig) next() call {
	r.t.Helper()
	select {
	case c := <-r.calls:
		return c
	case <-time.After(patience):
		r.t.Fatal("no job started")
		return call{}
	}
}

// finishUntil lets every job succeed until the queue has the wanted depth, and returns those that ran.
func (r *rig) finishUntil(want Depth) (ran []bot.Job) {
	r.t.Helper()
	deadline := time.After(patience)
	for {
		got, err := r.Depth(r.t.Context())
		if err != nil {
			r.t.Fatal(err)
		}
		if got == want {
			return ran
		}
		select {
		case c := <-r.calls:
			ran = append(ran, c.job)
			c.succeed()
		case <-time.After(20 * time.Millisecond):
		case <-deadline:
			r.t.Fatalf("the queue holds %+v, want %+v", got, want)
		}
	}
}

func (r *rig) wantRuns(want int, until Depth) {
	r.t.Helper()
	if ran := r.finishUntil(until); len(ran) != want {
		r.t.Errorf("%d jobs ran, want %d: %+v", len(ran), want, ran)
	}
}

func review(pull int) bot.Job { return bot.Job{Kind: bot.Review, RepositoryID: 1, Pull: pull} }

func click(pull int, delivery string) bot.Job {
	return bot.Job{Kind: bot.Rerun, RepositoryID: 1, Pull: pull, Delivery: delivery}
}

func TestBusyGroupHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := open(t, t.TempDir())
	r.add(review(1))
	slow := r.next()
	r.add(click(1, "a"), click(1, "b"), click(1, "c"), review(2))
	other := r.next()
	if other.job.Pull != 2 {
		t.Fatalf("%+v started", other.job)
	}
	other.succeed()
	slow.succeed()
	r.wantRuns(3, Depth{})
}

func TestEventsDuringAReviewCauseOneMore(t *testing.T) {
	t.Parallel()
	r := open(t, t.TempDir())
	r.add(review(1))
	first := r.next()
	for range 20 {
		r.add(review(1))
	}
	first.succeed()
	r.wantRuns(1, Depth{})
}

func TestRedeliveredCommandRunsOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	r := open(t, dir)
	r.add(click(1, "a"), click(1, "a"), click(1, "b"))
	r.wantRuns(2, Depth{})
	r.stop()

	r = open(t, dir)
	r.add(click(1, "a"))
	r.wantRuns(0, Depth{})
}

func TestFollowUps(t *testing.T) {
	t.Parallel()
	r := open(t, t.TempDir())
	r.add(review(1))
	later := bot.FollowUp{Job: review(1), Delay: time.Hour}
	r.next().succeed(later, later, bot.FollowUp{Job: review(2)}, bot.FollowUp{Job: review(3), Delay: time.Millisecond})
	r.wantRuns(2, Depth{Delayed: 1})

	// An event does not wait for the delayed twin, and its own follow-up merges with that.
	r.add(review(1))
	r.next().succeed(later)
	r.wantRuns(0, Depth{Delayed: 1})
}

func TestFailureAndPanicAreRetried(t *testing.T) {
	t.Parallel()
	r := open(t, t.TempDir())
	r.add(review(1), review(2))
	r.next().fail(errors.New("502"))
	r.next().end <- func() ([]bot.FollowUp, error) { panic("a bug") }
	r.wantRuns(2, Depth{})
}

func TestEventsDoNotPileUpBehindARateLimit(t *testing.T) {
	t.Parallel()
	r := open(t, t.TempDir())
	r.add(review(1))
	r.next().fail(&bot.WaitError{Wait: time.Hour, Err: errors.New("403")})
	r.wantRuns(0, Depth{Delayed: 1})
	r.add(review(1), review(1))
	r.wantRuns(0, Depth{Delayed: 1})
}

func TestInterruptedJobRunsAfterARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	r := open(t, dir)
	r.add(click(1, "a"))
	r.next()
	r.stop()
	open(t, dir).wantRuns(1, Depth{})
}

func TestOneRepositoryCannotStarveAnother(t *testing.T) {
	t.Parallel()
	r := open(t, t.TempDir())
	flood := make([]bot.Job, 100)
	for i := range flood {
		flood[i] = review(i + 1)
	}
	if err := r.Add(t.Context(), "flood", flood); err != nil {
		t.Fatal(err)
	}
	held := []call{r.next(), r.next(), r.next()}
	other := review(1)
	other.RepositoryID = 2
	r.add(other)
	if held = append(held, r.next()); held[3].job != other {
		t.Fatalf("the last worker went to %+v", held[3].job)
	}
	for _, c := range held {
		c.succeed()
	}
	r.wantRuns(len(flood)-3, Depth{})
}

func TestBacklogWaitsBehindOtherRepositories(t *testing.T) {
	t.Parallel()
	r := open(t, t.TempDir())
	var held []call
	for repository := range int64(4) {
		r.add(bot.Job{Kind: bot.Review, RepositoryID: 10 + repository, Pull: 1})
		held = append(held, r.next())
	}
	for pull := range 10 {
		r.add(review(pull + 1))
	}
	r.add(bot.Job{Kind: bot.Review, RepositoryID: 2, Pull: 1})
	var order []int64
	for next := held[0]; len(order) < 4; order = append(order, next.job.RepositoryID) {
		next.succeed()
		next = r.next()
	}
	if want := []int64{1, 1, 1, 2}; !slices.Equal(order, want) {
		t.Errorf("the repositories had their turns as %v, want %v", order, want)
	}
}
