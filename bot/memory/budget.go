// Package memory estimates what a review will take, and lets in only as many as fit a budget.
//
// It is part of the steadyplan program and is no public API.
package memory

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// DefaultBytes is the budget unless the operator sets another.
const DefaultBytes = 1 << 30

const (
	// longestWait leaves an attempt the time to do its work.
	longestWait = 2 * time.Minute
	// Work under this share of the budget never waits, since the number of workers bounds it well enough.
	smallShare = 64
	// Garbage over this share is collected before the next work comes in.
	largeShare = 4
)

// ErrBusy says that others kept the memory for too long. It is no fault of the work's.
var ErrBusy = errors.New("other reviews are using the memory")

// Budget is the memory that reviews share. It is safe for concurrent use.
type Budget struct {
	bytes int64
	free  *semaphore.Weighted

	mu sync.Mutex
	// places give each repository one place in the line, so that none waits behind all the work of another.
	places map[int64]*semaphore.Weighted
}

// NewBudget returns a budget of so many bytes.
func NewBudget(bytes int64) *Budget {
	return &Budget{bytes: bytes, free: semaphore.NewWeighted(bytes), places: map[int64]*semaphore.Weighted{}}
}

// Bytes is the size of the budget.
func (b *Budget) Bytes() int64 { return b.bytes }

// Room is the memory that one piece of work was given.
type Room struct {
	// Alone is set for work that may need more than the whole budget, and has all of it.
	Alone   bool
	ceiling uint64
}

// Spend does a repository's work once the estimated bytes are free.
func (b *Budget) Spend(ctx context.Context, repository, estimate int64, work func(Room) error) error {
	if estimate < b.bytes/smallShare {
		return work(Room{})
	}
	taken := min(estimate, b.bytes)
	if err := b.take(ctx, repository, taken); err != nil {
		return err
	}
	defer b.free.Release(taken)
	if taken > b.bytes/largeShare {
		defer runtime.GC()
	}
	if taken < b.bytes {
		return work(Room{})
	}
	runtime.GC()
	return work(Room{Alone: true, ceiling: heapBytes() + uint64(b.bytes)})
}

func (b *Budget) take(ctx context.Context, repository, bytes int64) error {
	ctx, cancel := context.WithTimeoutCause(ctx, longestWait, ErrBusy)
	defer cancel()
	place := b.placeOf(repository)
	if place.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer place.Release(1)
	if b.free.Acquire(ctx, bytes) != nil {
		return context.Cause(ctx)
	}
	return nil
}

func (b *Budget) placeOf(repository int64) *semaphore.Weighted {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.places[repository] == nil {
		b.places[repository] = semaphore.NewWeighted(1)
	}
	return b.places[repository]
}

// Full reports whether work that is alone already holds the whole budget. It measures, since estimates err on the
// high side and must refuse nothing.
func (r Room) Full() bool {
	if !r.Alone || heapBytes() <= r.ceiling {
		return false
	}
	runtime.GC()
	return heapBytes() > r.ceiling
}

// LimitGarbage has the process collect garbage near a budget of so many bytes, where Go would let it grow to twice
// that. An operator's GOMEMLIMIT stands.
func LimitGarbage(budget int64) {
	// For the caches, the downloads that wait, and the program itself.
	const besides = 512 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(budget + besides)
	}
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
