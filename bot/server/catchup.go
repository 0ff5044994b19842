package server

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"steadyplan/bot"
	"steadyplan/bot/queue"
)

const (
	// secondPass is how long a load balancer may take to find the server healthy. Webhooks go on failing until it has.
	secondPass = 2 * time.Minute
	// catchUpTries at doubling delays last about an hour.
	catchUpTries = 12
	// roomInterval is how often a queue that has refused a webhook is asked whether it has room again.
	roomInterval = 5 * time.Second
)

// catchUp asks GitHub for the webhooks that failed while the server was down, or while the queue refused them.
type catchUp struct {
	reviewer *bot.Bot
	jobs     *queue.Queue
	log      *slog.Logger
	// refusals holds word of a refusal until the next pass.
	refusals chan struct{}
}

// Add passes a delivery on to the queue, and notes if that refuses it.
func (c *catchUp) Add(ctx context.Context, delivery string, jobs []bot.Job) error {
	err := c.jobs.Add(ctx, delivery, jobs)
	if err != nil {
		select {
		case c.refusals <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *catchUp) run(ctx context.Context) {
	for again := time.After(secondPass); ; {
		c.redeliver(ctx)
		select {
		case <-ctx.Done():
			return
		case <-again:
		case <-c.refusals:
			if !c.awaitRoom(ctx) {
				return
			}
			again = time.After(secondPass)
		}
	}
}

// awaitRoom reports whether the queue could store jobs again before ctx ended.
func (c *catchUp) awaitRoom(ctx context.Context) bool {
	for sleep(ctx, roomInterval) {
		if c.jobs.Check(ctx) == nil {
			// The coming pass is for all refusals so far.
			select {
			case <-c.refusals:
			default:
			}
			return true
		}
	}
	return false
}

func (c *catchUp) redeliver(ctx context.Context) {
	for try := range catchUpTries {
		count, err := c.reviewer.RedeliverFailed(ctx)
		if err == nil {
			c.log.InfoContext(ctx, "asked GitHub to redeliver failed webhooks", "deliveries", count)
			return
		}
		if ctx.Err() != nil {
			return
		}
		c.log.WarnContext(ctx, "could not ask GitHub to redeliver failed webhooks", "error", err)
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
