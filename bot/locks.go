package bot

import (
	"context"
	"sync"
)

// locks keeps jobs of different pull requests from writing the check of one commit at once.
type locks struct {
	mu   sync.Mutex
	held map[string]chan struct{}
}

func (l *locks) hold(ctx context.Context, key string, work func() error) error {
	for {
		released, taken := l.try(key)
		if taken {
			defer l.release(key)
			return work()
		}
		select {
		case <-released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *locks) try(key string) (released <-chan struct{}, taken bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if released, busy := l.held[key]; busy {
		return released, false
	}
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	l.held[key] = make(chan struct{})
	return nil, true
}

func (l *locks) release(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.held[key])
	delete(l.held, key)
}
