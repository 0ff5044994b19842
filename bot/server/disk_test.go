//go:build linux

package server_test

import (
	"net/http"
	"testing"

	"golang.org/x/sys/unix"

	"steadyplan/internal/bottest"
)

// limitFiles makes the server's writes fail past so many bytes of a file, as they do on a full disk.
func (r *rig) limitFiles(bytes uint64) {
	r.t.Helper()
	if err := unix.Prlimit(r.process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) wantHealth(want int) {
	r.t.Helper()
	if status, body := r.get("/healthz"); status != want {
		r.t.Fatalf("/healthz answers %d %q, want %d", status, body, want)
	}
}

func TestWebhooksRefusedByAFullDiskAreFetchedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	r.process.Await(t, "asked GitHub to redeliver")
	pull := bottest.PlannedPull(t, r.github, "churn/rename-resource")
	r.limitFiles(0)
	r.wantHealth(http.StatusServiceUnavailable)
	if r.github.Flush() == nil {
		t.Fatal("a server with a full disk took a webhook")
	}
	// A new file has room, but the database's log has none.
	r.limitFiles(256 << 10)
	r.wantHealth(http.StatusServiceUnavailable)
	r.limitFiles(unix.RLIM_INFINITY)
	r.awaitVerdict(pull, "failure")
	r.wantHealth(http.StatusOK)
	wantPosted(t, pull, 1, 1)
}

func TestJobThatEndsOnAFullDiskIsNotLeftRunning(t *testing.T) {
	t.Parallel()
	r, pull, hold := heldReview(t)
	r.limitFiles(0)
	hold.Release()
	r.process.Await(t, "Completer error")
	r.limitFiles(unix.RLIM_INFINITY)
	r.awaitVerdict(pull, "failure")
}
