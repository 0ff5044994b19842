package hub

import (
	"context"
	"time"

	"golang.org/x/time/rate"
)

// EditsAtOnce is how many edits an installation sends without a pause. GitHub asks for a second between writes in bulk.
const EditsAtOnce = 5

func newEditLimiter() *rate.Limiter { return rate.NewLimiter(rate.Every(time.Second), EditsAtOnce) }

// pace waits until the installation may change another comment.
func (r *Repo) pace(ctx context.Context) error {
	now := r.now()
	if pause := r.edits.ReserveN(now, 1).DelayFrom(now); pause > 0 {
		return r.app.options.Clock.Sleep(ctx, pause)
	}
	return nil
}

// edit changes or deletes a comment, in its turn.
func (r *Repo) edit(ctx context.Context, method, path string, body any) error {
	if err := r.pace(ctx); err != nil {
		return err
	}
	return r.write(ctx, method, path, body)
}

// fold changes how a comment or thread is shown, in its turn.
func (r *Repo) fold(ctx context.Context, mutation string, input map[string]string) error {
	if err := r.pace(ctx); err != nil {
		return err
	}
	return r.graphQL(repeatable(ctx), mutation, map[string]any{"input": input}, nil)
}
