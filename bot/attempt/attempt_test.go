package attempt_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"steadyplan/bot"
	"steadyplan/bot/attempt"
)

type handler func(ctx context.Context, last bool) error

func (h handler) Handle(ctx context.Context, _ bot.Job, last bool) ([]bot.FollowUp, error) {
	return nil, h(ctx, last)
}

var quiet = slog.New(slog.DiscardHandler)

func TestOutcomes(t *testing.T) {
	failure := errors.New("502")
	limited := fmt.Errorf("list runs: %w", &bot.WaitError{Wait: time.Hour, Err: failure})
	tests := map[string]struct {
		kind    bot.Kind
		number  int
		age     time.Duration
		err     error
		last    bool
		outcome attempt.Outcome
		delay   time.Duration
	}{
		"success":                    {kind: bot.Review, number: 1, outcome: attempt.Done},
		"first failure":              {kind: bot.Review, number: 1, err: failure, outcome: attempt.Retry, delay: time.Second},
		"time-out":                   {kind: bot.Review, number: 2, err: context.DeadlineExceeded, outcome: attempt.Retry, delay: 2 * time.Second},
		"the one before the last":    {kind: bot.Comment, number: 5, err: failure, outcome: attempt.Retry, delay: 16 * time.Second},
		"a command's last":           {kind: bot.Comment, number: 6, err: failure, last: true, outcome: attempt.GiveUp},
		"a crash on the last":        {kind: bot.Comment, number: 7, last: true, outcome: attempt.Done},
		"a review outlasts outages":  {kind: bot.Review, number: 6, err: failure, last: true, outcome: attempt.Retry, delay: 2 * time.Minute},
		"but not for ever":           {kind: bot.Review, number: 10, err: failure, last: true, outcome: attempt.GiveUp},
		"rate limit":                 {kind: bot.Review, number: 1, err: limited, outcome: attempt.Wait, delay: time.Hour},
		"rate limit on the last":     {kind: bot.Comment, number: 6, err: limited, last: true, outcome: attempt.Wait, delay: time.Hour},
		"rate limit that never ends": {kind: bot.Review, number: 1, age: 25 * time.Hour, err: limited, outcome: attempt.Retry, delay: time.Hour},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var last bool
			try := attempt.Attempt{Job: bot.Job{Kind: test.kind}, Number: test.number, Since: time.Now().Add(-test.age)}
			got := try.Run(t.Context(), handler(func(_ context.Context, isLast bool) error {
				last = isLast
				return test.err
			}), quiet)
			if got.Outcome != test.outcome || last != test.last || got.Delay > test.delay || got.Delay < test.delay*3/4 {
				t.Errorf("got %s after %s, last=%t; want %s after about %s, last=%t", got.Outcome, got.Delay, last, test.outcome, test.delay, test.last)
			}
		})
	}
}

func TestShutdownIsNoFailure(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	got := attempt.Attempt{Job: bot.Job{Kind: bot.Comment}, Number: attempt.Last}.Run(ctx, handler(func(ctx context.Context, _ bool) error {
		stop()
		return ctx.Err()
	}), quiet)
	if got.Outcome != attempt.Interrupted {
		t.Errorf("got %s", got.Outcome)
	}
}

type abandoning struct {
	handler
	cause, err error
}

func (a *abandoning) Abandon(_ context.Context, _ bot.Job, cause error) error {
	a.cause = cause
	return a.err
}

func TestJobThatKeepsKillingTheProcessIsAbandoned(t *testing.T) {
	told := &abandoning{handler: func(context.Context, bool) error {
		t.Error("the job ran")
		return nil
	}}
	got := attempt.Attempt{Job: bot.Job{Kind: bot.Comment}, Number: attempt.Last + 2}.Run(t.Context(), told, quiet)
	if got.Outcome != attempt.GiveUp || told.cause == nil || strings.Contains(told.cause.Error(), "memory") {
		t.Errorf("got %s, and the handler was told %v", got.Outcome, told.cause)
	}
	told.err = errors.New("502")
	dying := attempt.Attempt{Job: bot.Job{Kind: bot.Review}, Number: attempt.MostDeaths + 1, Deaths: attempt.MostDeaths}
	if got := dying.Run(t.Context(), told, quiet); got.Outcome != attempt.Retry {
		t.Errorf("got %s, although the check was not concluded", got.Outcome)
	}
}

func TestPanicIsAFailureThatQuotesNothing(t *testing.T) {
	var log bytes.Buffer
	got := attempt.Attempt{Number: 1}.Run(t.Context(), handler(func(context.Context, bool) error {
		panic("unexpected value canary-1")
	}), slog.New(slog.NewTextHandler(&log, nil)))
	if got.Outcome != attempt.Retry || !strings.Contains(log.String(), "attempt_test.go") {
		t.Errorf("got %s, and no stack in the log:\n%s", got.Outcome, &log)
	}
	if strings.Contains(log.String()+got.Err.Error(), "canary-1") {
		t.Errorf("the panic's value got out: %v\n%s", got.Err, &log)
	}
}
