package bot_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"steadyplan/bot"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/internal/fakegithub"
)

// expectOneOfEach demands the outcome of an undisturbed review of a rename.
func (w *world) expectOneOfEach(pull *fakegithub.Pull) {
	w.t.Helper()
	w.count("annotations", len(w.expect(pull, "failure", "missing-move").Annotations), 1)
	w.count("comments", len(pull.AppComments()), 1)
	w.count("suggestions", len(pull.Suggestions()), 1)
}

func TestAnyOneCallMayFailOrLoseItsAnswer(t *testing.T) {
	review := func(w *world) *fakegithub.Pull {
		pull := w.open("", prod(renamed))
		w.settle()
		planProd(pull, renamed)
		w.expectOneOfEach(pull)
		return pull
	}
	calm := newWorld(t)
	review(calm)
	seen := map[string]bool{}
	for _, call := range calm.Calls() {
		if seen[call.Op] {
			continue
		}
		seen[call.Op] = true
		t.Run(call.Op, func(t *testing.T) {
			w := newWorld(t)
			w.Inject(fakegithub.Fault{Op: call.Op, Status: 502, Times: 4})
			w.Inject(fakegithub.Fault{Op: call.Op, Landed: true})
			w.count("check runs", len(review(w).CheckRuns()), 1)
		})
	}
}

func TestManyPullsUnderRandomFaults(t *testing.T) {
	w := newWorld(t)
	repo := w.repo("")
	var pulls []*fakegithub.Pull
	for i := range 20 {
		change := prod(renamed)
		change["README.md"] = fmt.Sprint(i)
		pulls = append(pulls, repo.OpenPull(fakegithub.PullOptions{Files: change, Fork: i%4 == 0}))
		planProd(pulls[i], renamed)
	}
	events := w.TakeEvents()
	events = slices.Concat(events, events)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	w.FailRandomly(7, 0.1)
	for batch := range slices.Chunk(events, 40) {
		w.restart()
		w.deliver(batch...)
		w.settle()
	}
	for _, pull := range pulls {
		w.expectOneOfEach(pull)
	}
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	const op = "issues/create-comment"
	for name, c := range map[string]struct {
		fault func(now time.Time) fakegithub.Fault
		wait  time.Duration
	}{
		"403 retry-after": {func(time.Time) fakegithub.Fault { return fakegithub.SecondaryLimit(op, 403, 90*time.Second) }, 90 * time.Second},
		"429 retry-after": {func(time.Time) fakegithub.Fault { return fakegithub.SecondaryLimit(op, 429, 5*time.Second) }, 5 * time.Second},
		"spent quota":     {func(now time.Time) fakegithub.Fault { return fakegithub.PrimaryLimit(op, 403, now.Add(time.Hour)) }, time.Hour},
		"bare 429":        {func(time.Time) fakegithub.Fault { return fakegithub.Fault{Op: op, Status: 429} }, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := w.planned(renamed)
			w.Inject(c.fault(w.now()))
			w.settle()
			calls := w.Count("")
			pull.StartRun(lint)
			w.pass(c.wait - time.Second)
			w.count("calls while limited", w.Count("")-calls, 0)
			w.pass(time.Second)
			w.expectOneOfEach(pull)
		})
	}
}

func TestRejectedReviewFallsBackToTheComment(t *testing.T) {
	w := newWorld(t)
	w.Inject(fakegithub.Fault{Op: "pulls/create-review", Status: 422, Times: fakegithub.Always})
	pull := w.planned(renamed)
	w.expect(pull, "failure", "missing-move")
	w.answer(pull, "+moved {")
}

func TestCommentsThatKeepFailingDoNotChangeTheVerdict(t *testing.T) {
	w := newWorld(t)
	w.Inject(fakegithub.Fault{Op: "issues/create-comment", Status: 500, Times: fakegithub.Always})
	pull := w.open("rules: {data-loss: warning}\n", prod(replaced))
	planProd(pull, replaced)
	w.expect(pull, "success", "1 warning")
}

func TestLastFailedAttemptIsReportedOnTheCheck(t *testing.T) {
	for _, op := range []string{"pulls/get", "checks/list-for-ref", "repos/get-content", "git/get-blob", "blob/artifact"} {
		t.Run(op, func(t *testing.T) {
			w := newWorld(t)
			w.Inject(fakegithub.Fault{Op: op, Status: 503, Times: fakegithub.Always})
			pull := w.planned(grown)
			if summary := w.expect(pull, "failure", "gave up", "503", "/recheck").Summary; strings.Contains(summary, "http") {
				t.Errorf("an address, which may be a signed one, is shown:\n%s", summary)
			}
			w.ClearFaults()
			pull.Comment(fakegithub.Author, "/recheck")
			w.expect(pull, "success")
		})
	}
}

func TestAbandonedReviewConcludesItsCheck(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(grown))
	w.settle()
	w.count("waiting jobs", len(w.queue), 1)
	if err := w.bot.Abandon(t.Context(), w.queue[0].job, errors.New("the process died")); err != nil {
		t.Fatal(err)
	}
	w.queue = nil
	w.expect(pull, "failure", "gave up", "the process died", "/recheck")
}

func TestFailedCommandIsAnsweredAndLeavesTheCheck(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(grown)
	w.Inject(fakegithub.Fault{Op: "repos/get-collaborator-permission-level", Status: 500, Times: fakegithub.Always})
	pull.Comment(fakegithub.Reader, "/recheck")
	w.answer(pull, "could not be done")
	w.expect(pull, "success")
}

func TestMissingPermissionIsReportedAtOnce(t *testing.T) {
	w := newWorld(t)
	w.SetAppPermission("actions", "")
	pull := w.open("", prod(grown))
	w.expect(pull, "failure", "lacks a permission")
	w.count("tries", w.Count("actions/list-workflow-runs-for-repo"), 1)
}

func TestRevokedTokenIsReplaced(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(renamed))
	w.settle()
	w.RevokeTokens()
	planProd(pull, renamed)
	w.expectOneOfEach(pull)
}

func TestPanicInARuleFailsThatCheckAndQuotesNothing(t *testing.T) {
	w := newWorld(t)
	w.useRule(func(*rule.Run) []finding.Finding { panic("hunter2") })
	if summary := w.expect(w.planned(grown), "failure", "A bug in steadyplan").Summary; strings.Contains(summary, "hunter2") {
		t.Errorf("the panic's value is shown:\n%s", summary)
	}
}

func TestPullsThatShareACommitMayBeReviewedAtOnce(t *testing.T) {
	w := newWorld(t)
	first := w.planned(grown)
	first.Repo.Commit("release", files{"NOTES.md": "1.0"})
	first.Repo.OpenPull(fakegithub.PullOptions{Branch: first.Branch, Base: "release"})
	w.deliver(w.TakeEvents()...)
	var group sync.WaitGroup
	for _, next := range w.queue {
		group.Go(func() {
			if _, err := w.bot.Handle(context.Background(), next.job, false); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	w.count("check runs", len(first.CheckRuns()), 1)
}

func TestRedeliversWhatNeverArrived(t *testing.T) {
	w := newWorld(t)
	var status atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) { response.WriteHeader(int(status.Load())) }))
	defer receiver.Close()
	w.SetWebhookURL(receiver.URL)
	pull := w.open("", prod(grown))
	send := func(answer int32, events ...fakegithub.Event) {
		status.Store(answer)
		for _, event := range events {
			_ = w.Deliver(event)
		}
	}
	opened := w.TakeEvents()
	pull.Comment(fakegithub.Author, "/recheck")
	lost := w.TakeEvents()
	send(503, slices.Concat(opened, lost, lost)...)
	send(202, slices.Repeat(opened, 120)...)

	count, err := w.bot.RedeliverFailed(context.Background())
	if count != 1 || err != nil {
		t.Errorf("asked for %d deliveries again, want 1; error: %v", count, err)
	}
}

func TestJobOfALaterReleaseIsRefused(t *testing.T) {
	w := newWorld(t)
	if _, err := w.bot.Handle(context.Background(), bot.Job{Version: bot.JobVersion + 1}, false); err == nil || w.Count("") > 0 {
		t.Errorf("error %v after %d calls", err, w.Count(""))
	}
}

func TestRetriesDoNotProlongAWait(t *testing.T) {
	w := newWorld(t)
	pull := w.open("timeout: 10s\n", prod(grown))
	w.settle()
	deadline := w.queue[0].job
	planProd(pull, grown)
	w.Inject(fakegithub.Fault{Op: "blob/artifact", Status: 500, Times: fakegithub.Always})
	attempt := func(want string) {
		t.Helper()
		_, _ = w.bot.Handle(t.Context(), deadline, false)
		if check := pull.Check(); check.Conclusion != want {
			t.Fatalf("the check is %s %s, want %q", check.Status, check.Conclusion, want)
		}
	}
	attempt("")
	w.nanos.Add(int64(10 * time.Second))
	attempt("failure")
	w.ClearFaults()
	attempt("success")
	w.without("actions/list-workflow-runs-for-repo")
	attempt("success")
}

func TestWriteThatLandsAfterItsFailureIsNotLeftDoubled(t *testing.T) {
	for _, op := range []string{"issues/create-comment", "pulls/create-review", "checks/create"} {
		t.Run(op, func(t *testing.T) {
			w := newWorld(t)
			w.Inject(fakegithub.Fault{Op: op, Status: 502, Late: true})
			pull := w.open("", prod(renamed))
			w.settle()
			planProd(pull, renamed)
			w.expectOneOfEach(pull)
			w.LandLateCalls()
			w.count("things posted", len(pull.AppComments())+len(pull.Suggestions())+len(pull.CheckRuns()), 4)
			w.pass(time.Minute)
			w.expectOneOfEach(pull)
		})
	}
}

func TestDoubledCheckRunDoesNotStayUnfinished(t *testing.T) {
	w := newWorld(t)
	w.Inject(fakegithub.Fault{Op: "checks/create", Status: 502, Late: true})
	pull := w.open("", prod(grown))
	w.settle()
	w.LandLateCalls()
	planProd(pull, grown)
	w.expect(pull, "success")
	if runs := pull.CheckRuns(); slices.ContainsFunc(runs, func(run fakegithub.CheckRun) bool { return !run.Completed() }) {
		t.Errorf("check runs: %+v", runs)
	}
}

func TestLateCheckRunDoesNotReplaceAGroupsVerdict(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(grown)
	w.expect(pull, "success")
	w.Inject(fakegithub.Fault{Op: "checks/create", Status: 502, Late: true})
	group := pull.Enqueue()
	w.settle()
	planProd(group, replaced)
	w.expect(group, "failure")
	w.LandLateCalls()
	w.pass(time.Minute)
	w.expect(group, "failure")
}

func TestDoubledAcceptanceCanBeTakenBack(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(replaced)
	id := w.findingID(pull)
	w.Inject(fakegithub.Fault{Op: "issues/create-comment", Status: 502, Late: true})
	pull.Comment(fakegithub.Maintainer, "/accept "+id+" fine")
	w.expect(pull, "success")
	w.LandLateCalls()
	w.pass(time.Minute)
	pull.DeleteComment(w.answer(pull, "was accepted").ID, fakegithub.Maintainer)
	w.expect(pull, "failure")
}

func TestOfTwoLineCommentsTheOneWithAReplyStays(t *testing.T) {
	w := newWorld(t)
	w.Inject(fakegithub.Fault{Op: "pulls/create-review", Status: 502, Late: true})
	pull := w.planned(renamed)
	w.settle()
	w.LandLateCalls()
	later := pull.ReviewComments()[1].ID
	pull.Reply(later, fakegithub.Author, "Why?")
	w.pass(time.Minute)
	if left := pull.ReviewComments(); len(left) != 2 || left[0].ID != later {
		t.Errorf("line comments: %+v", left)
	}
}
