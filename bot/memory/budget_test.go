package memory_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"steadyplan/bot/memory"
)

const megabyte = 1 << 20

// line starts pieces of work that last until the test ends them.
type line struct {
	t       *testing.T
	budget  *memory.Budget
	mu      sync.Mutex
	running map[string]context.CancelFunc
}

func newLine(t *testing.T) *line {
	return &line{t: t, budget: memory.NewBudget(1000), running: map[string]context.CancelFunc{}}
}

func (l *line) start(name string, repository, estimate int64) {
	ctx, end := context.WithCancel(l.t.Context())
	go func() {
		defer end()
		_ = l.budget.Spend(ctx, repository, estimate, func(memory.Room) error {
			l.mu.Lock()
			l.running[name] = end
			l.mu.Unlock()
			<-ctx.Done()
			return nil
		})
	}()
	synctest.Wait()
}

func (l *line) end(name string) {
	l.mu.Lock()
	l.running[name]()
	delete(l.running, name)
	l.mu.Unlock()
	synctest.Wait()
}

func (l *line) want(names ...string) {
	l.t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.running) != len(names) || slices.ContainsFunc(names, func(name string) bool { return l.running[name] == nil }) {
		l.t.Fatalf("running: %v, want %v", l.running, names)
	}
}

func TestWorkWaitsUntilItFits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLine(t)
		l.start("a", 1, 500)
		l.start("b", 1, 400)
		l.start("huge", 2, 5000)
		l.start("c", 3, 100)
		l.start("small", 2, 10)
		l.want("a", "b", "small")
		l.end("a")
		l.end("b")
		l.want("huge", "small")
		l.end("huge")
		l.want("c", "small")
	})
}

func TestRepositoryHasOnePlaceInTheLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLine(t)
		for _, name := range []string{"a", "b", "c", "d"} {
			l.start(name, 1, 1000)
		}
		l.start("other", 2, 1000)
		l.end("a")
		l.end("b")
		l.want("other")
	})
}

func TestLongWaitIsToldFromAnInterruption(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLine(t)
		l.start("a", 1, 1000)
		stopped, stop := context.WithCancel(t.Context())
		stop()
		for ctx, want := range map[context.Context]error{t.Context(): memory.ErrBusy, stopped: context.Canceled} {
			if err := l.budget.Spend(ctx, 2, 500, func(memory.Room) error { return nil }); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		l.end("a")
		l.start("b", 2, 1000)
		l.want("b")
	})
}

func TestRoomIsFullOfWhatIsHeldAndNotOfGarbage(t *testing.T) {
	err := memory.NewBudget(16*megabyte).Spend(t.Context(), 1, 100*megabyte, func(room memory.Room) error {
		held := make([]byte, 32*megabyte)
		whileHeld := room.Full()
		runtime.KeepAlive(held)
		if afterwards := room.Full(); !whileHeld || afterwards {
			t.Errorf("full while held: %t; afterwards: %t", whileHeld, afterwards)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
