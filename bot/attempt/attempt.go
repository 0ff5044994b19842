// Package attempt tries a job once and decides what becomes of it, so that every queue retries alike.
//
// It is part of the steadyplan program and is no public API.
package attempt

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"time"

	"steadyplan/bot"
)

const (
	// Last is the attempt whose failure the bot reports on the check, about half a minute after the first.
	Last = 6
	// Timeout bounds one attempt.
	Timeout = 5 * time.Minute
	// MostDeaths is how many attempts in a row may end with their process, where the queue counts them. It must hand
	// the job over at least once more, so that the check can be concluded.
	MostDeaths = 4
	// patience is how long after its first attempt a job may wait for rate limits without using up attempts.
	patience = 24 * time.Hour
)

// afterOutage spaces the further attempts of a review. When GitHub itself is down, the last attempt cannot report
// its failure either, and without these the check would never conclude.
var afterOutage = [...]time.Duration{2 * time.Minute, 10 * time.Minute, time.Hour, 6 * time.Hour}

// Handler does jobs; *bot.Bot is one.
type Handler interface {
	Handle(ctx context.Context, job bot.Job, lastAttempt bool) ([]bot.FollowUp, error)
}

// abandoner is a Handler that can tell the pull request of a job which is too dangerous to run again.
type abandoner interface {
	Abandon(ctx context.Context, job bot.Job, cause error) error
}

var _ abandoner = (*bot.Bot)(nil)

// Outcome is what a queue must do with a job after an attempt.
type Outcome string

// The outcomes. Only Retry uses up an attempt.
const (
	// Done: queue the follow-ups and forget the job.
	Done Outcome = "done"
	// Retry: make the next attempt after the delay.
	Retry Outcome = "retry"
	// Wait: a rate limit; make this attempt again after the delay.
	Wait Outcome = "wait"
	// Interrupted: the process is stopping; make this attempt again.
	Interrupted Outcome = "interrupted"
	// GiveUp: no attempt is left.
	GiveUp Outcome = "give-up"
)

// Attempt is one try at a job.
type Attempt struct {
	Job bot.Job
	// Number starts at 1, and counts attempts that a crash cut short.
	Number int
	// Deaths counts the attempts just before this one that never ended, if the queue can tell.
	Deaths int
	// Since is when the job was first due.
	Since time.Time
}

// Result is how an attempt ended.
type Result struct {
	Outcome   Outcome
	FollowUps []bot.FollowUp
	Delay     time.Duration
	Err       error
}

// Run makes the attempt and logs it. A panic is a failure like any other.
func (a Attempt) Run(ctx context.Context, handler Handler, log *slog.Logger) Result {
	log = log.With("kind", a.Job.Kind, "repository", a.Job.Owner+"/"+a.Job.Repository, "group", a.Job.Group(), "attempt", a.Number)
	start := time.Now()
	var result Result
	// Only deaths lead past the limit. One may be chance; a job that keeps killing the process must not do so for ever.
	if a.Number > a.limit()+1 || a.Deaths >= MostDeaths {
		result = a.abandon(ctx, handler)
	} else {
		followUps, err := a.handle(ctx, handler, log)
		if result = a.judge(ctx, err); err == nil {
			result.FollowUps = followUps
		}
	}
	log = log.With("outcome", result.Outcome, "seconds", time.Since(start).Round(time.Millisecond).Seconds())
	switch result.Outcome {
	case Done:
		log.InfoContext(ctx, "job done", "follow_ups", len(result.FollowUps))
	case GiveUp:
		log.ErrorContext(ctx, "job failed for good", "error", result.Err)
	default:
		log.WarnContext(ctx, "job will run again", "error", result.Err, "delay", result.Delay.Round(time.Millisecond).String())
	}
	return result
}

// errDied names no cause, since a restart, a time limit and a crash all look alike from here.
var errDied = errors.New("the process was restarted or died during each of the job's last attempts")

// abandon gives the job up, unless the pull request could not be told and there is an attempt left for that.
func (a Attempt) abandon(ctx context.Context, handler Handler) Result {
	if handler, ok := handler.(abandoner); ok {
		if err := handler.Abandon(ctx, a.Job, errDied); err != nil {
			return a.judge(ctx, errors.Join(errDied, err))
		}
	}
	return Result{Outcome: GiveUp, Err: errDied}
}

func (a Attempt) handle(ctx context.Context, handler Handler, log *slog.Logger) (followUps []bot.FollowUp, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicError(value)
			log.ErrorContext(ctx, "job panicked", "error", err, "stack", string(debug.Stack()))
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	return handler.Handle(ctx, a.Job, a.Number >= Last)
}

// panicError keeps only the runtime's own words: any other value might quote a plan.
func panicError(value any) error {
	if err, ok := value.(runtime.Error); ok {
		return fmt.Errorf("panic: %w", err)
	}
	return fmt.Errorf("panic with a value of type %T", value)
}

func (a Attempt) judge(ctx context.Context, err error) Result {
	var wait time.Duration
	limited, isLimited := errors.AsType[*bot.WaitError](err)
	if isLimited {
		wait = max(limited.Wait, time.Second)
	}
	switch {
	case err == nil:
		return Result{Outcome: Done}
	case errors.Is(ctx.Err(), context.Canceled):
		return Result{Outcome: Interrupted, Err: err}
	case isLimited && time.Since(a.Since) < patience:
		return Result{Outcome: Wait, Delay: wait, Err: err}
	case a.Number >= a.limit():
		return Result{Outcome: GiveUp, Err: err}
	default:
		return Result{Outcome: Retry, Delay: max(a.backOff(), wait), Err: err}
	}
}

// limit is lower for commands: whoever was told that theirs failed does not expect it hours later.
func (a Attempt) limit() int {
	if a.Job.MergeKey() == "" {
		return Last
	}
	return Last + len(afterOutage)
}

func (a Attempt) backOff() time.Duration {
	delay := time.Second << max(a.Number-1, 0)
	if a.Number >= Last {
		delay = afterOutage[a.Number-Last]
	}
	// Jobs that failed together should not come back together.
	return delay - rand.N(delay/4)
}
