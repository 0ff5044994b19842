package server

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"steadyplan/bot"
)

const (
	// secondPass is how long a load balancer may take to find the new process. Webhooks go on failing until it has.
	secondPass = 2 * time.Minute
	// catchUpTries at doubling delays last about an hour.
	catchUpTries = 12
)

// catchUp asks GitHub for the webhooks that failed while the server was down.
func catchUp(ctx context.Context, reviewer *bot.Bot, log *slog.Logger) {
	redeliver(ctx, reviewer, log)
	if sleep(ctx, secondPass) {
		redeliver(ctx, reviewer, log)
	}
}

func redeliver(ctx context.Context, reviewer *bot.Bot, log *slog.Logger) {
	for try := range catchUpTries {
		count, err := reviewer.RedeliverFailed(ctx)
		if err == nil {
			log.InfoContext(ctx, "asked GitHub to redeliver failed webhooks", "deliveries", count)
			return
		}
		if ctx.Err() != nil {
			return
		}
		log.WarnContext(ctx, "could not ask GitHub to redeliver failed webhooks", "error", err)
		delay := time.Second << try
		if limited, ok := errors.AsType[*bot.WaitError](err); ok {
			delay = max(delay, limited.Wait)
		}
		if !sleep(ctx, delay) {
			return
		}
	}
}

// sleep reports whether the delay passed before ctx ended.
func sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(delay):
		return true
	}
}
