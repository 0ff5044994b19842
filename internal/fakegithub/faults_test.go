package fakegithub_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"steadyplan/internal/bottest"
	fake "steadyplan/internal/fakegithub"
)

func (w *world) comment() answer { return w.post("~/issues/1/comments", object{"body": "text"}) }

func TestAFaultComesBeforeOrAfterTheWrite(t *testing.T) {
	w, pull := twoHunks(t)
	const op = "issues/create-comment"
	w.Inject(fake.Fault{Op: op, Status: http.StatusBadGateway, Times: 2})
	w.Inject(fake.Fault{Op: op, Status: http.StatusInternalServerError, Landed: true})
	w.Inject(fake.Fault{Op: op, Landed: true, Skip: 1})
	w.get("~").expect(http.StatusOK)
	for i, want := range []struct{ status, comments int }{{502, 0}, {502, 0}, {500, 1}, {201, 2}, {0, 3}, {201, 4}} {
		if got := w.comment().status; got != want.status || len(pull.Comments()) != want.comments {
			t.Errorf("call %d: status %d with %d comments, want %+v", i, got, len(pull.Comments()), want)
		}
	}
	if got := w.Count(op); got != 6 {
		t.Errorf("counted %d calls", got)
	}
}

func TestAHangLastsUntilTheClientGivesUp(t *testing.T) {
	w := newWorld(t, fake.Options{}, nil)
	w.Inject(fake.Fault{Hang: true, Times: fake.Always})
	if resp, err := (&http.Client{Timeout: 50 * time.Millisecond}).Get(w.APIURL + "/app"); err == nil {
		resp.Body.Close()
		t.Errorf("answered %d", resp.StatusCode)
	}
	w.ClearFaults()
	w.get("~").expect(http.StatusOK)
}

func TestTheWorldCanChangeDuringACall(t *testing.T) {
	w, pull := twoHunks(t)
	old := pull.Head()
	w.After("pulls/get", func() { pull.Push(nil) })
	w.get("~/pulls/1").has(object{"head.sha": old})
	w.Before("pulls/get", func() { pull.SetDraft(true) })
	w.get("~/pulls/1").has(object{"head.sha": pull.Head(), "draft": true})

	hold := w.Hold("pulls/get")
	go func() {
		<-hold.Arrived
		pull.Close()
		hold.Release()
	}()
	w.get("~/pulls/1").has(object{"state": "closed"})
}

func TestRandomFaultsFollowTheirSeed(t *testing.T) {
	w := newWorld(t, fake.Options{}, nil)
	statuses := func() []int {
		w.FailRandomly(7, 0.2)
		var got []int
		for range 100 {
			got = append(got, w.get("~").status)
		}
		return got
	}
	first := statuses()
	if !slices.Equal(first, statuses()) {
		t.Error("one seed gave two sequences")
	}
	if failed := len(slices.DeleteFunc(first, func(status int) bool { return status == http.StatusOK })); failed < 10 || failed > 30 {
		t.Errorf("%d of 100 calls failed", failed)
	}
}

func TestEightyCreationsAMinute(t *testing.T) {
	w := newWorld(t, fake.Options{RateLimits: true}, nil)
	w.repo.OpenPull(fake.PullOptions{})
	for range 80 {
		w.comment().expect(http.StatusCreated)
	}
	if w.comment().expect(http.StatusForbidden).header.Get("Retry-After") == "" {
		t.Error("the refusal does not say how long to wait")
	}
	w.get("~").expect(http.StatusOK)
	w.advance(time.Minute)
	w.comment().expect(http.StatusCreated)
}

func TestAMisspeltOperationPanics(t *testing.T) {
	github := bottest.GitHub(t)
	defer func() {
		if complaint, _ := recover().(string); !strings.Contains(complaint, "checks/creat") {
			t.Errorf("recovered %q", complaint)
		}
	}()
	github.Count("checks/creat")
}
