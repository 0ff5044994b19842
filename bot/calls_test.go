package bot_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"steadyplan/bot"
	"steadyplan/internal/fakegithub"
)

// oneByOne does each event's jobs before the next event arrives, so that the queue merges none.
func (w *world) oneByOne() {
	for _, event := range w.TakeEvents() {
		w.deliver(event)
		w.settle()
	}
}

func TestReadmeChangeAmongTenWorkflowsTakesFewCalls(t *testing.T) {
	for name, c := range map[string]struct {
		settings       string
		fork, shared   bool
		early, settles bool
	}{
		"runs start after the review": {},
		"runs start before it":        {early: true},
		"events come in bursts":       {early: true, settles: true},
		"from a fork":                 {early: true, fork: true},
		"the plan workflow is listed": {settings: listed},
		"on Lambda, runs start later": {shared: true},
		"on Lambda":                   {early: true, shared: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.shared = c.shared
			w.restart()
			work := w.oneByOne
			if c.settles {
				work = w.settle
			}
			pull := w.repo(c.settings).OpenPull(fakegithub.PullOptions{Files: files{"README.md": "x"}, Fork: c.fork})
			if !c.early {
				work()
			}
			var runs []*fakegithub.Run
			for i := range 10 {
				runs = append(runs, pull.StartRun(fakegithub.RunOptions{Workflow: fmt.Sprintf(".github/workflows/%d.yml", i)}))
			}
			work()
			for _, run := range runs {
				run.Upload("coverage", files{"a.txt": "a"})
				run.Complete("success")
			}
			work()
			w.expect(pull, "success")
			if t.Logf("%d calls", w.Count("")); w.Count("") > 45 {
				t.Errorf("want at most 45: %v", w.Calls())
			}
		})
	}
}

func TestEventsThatCanChangeTheVerdictAreNotSkipped(t *testing.T) {
	other := fakegithub.RunOptions{Workflow: ".github/workflows/other.yml"}
	for name, c := range map[string]struct {
		happen func(*world, *fakegithub.Pull, *fakegithub.Run)
		state  string
	}{
		"the plan run starts again":   {func(_ *world, _ *fakegithub.Pull, r *fakegithub.Run) { r.RerunFailed() }, "in_progress"},
		"another run of its workflow": {func(_ *world, p *fakegithub.Pull, _ *fakegithub.Run) { p.StartRun(fakegithub.RunOptions{}) }, "in_progress"},
		"an unknown workflow plans": {func(w *world, p *fakegithub.Pull, _ *fakegithub.Run) {
			run := p.StartRun(other)
			w.settle()
			run.Upload("tfplan-envs-dev", planOf(original, replaced))
			run.Complete("success")
		}, "failure"},
		"a cancellation makes an older run count": {func(w *world, p *fakegithub.Pull, _ *fakegithub.Run) {
			older, newer := p.StartRun(other), p.StartRun(other)
			older.Upload("tfplan-envs-dev", planOf(original, replaced))
			older.Complete("success")
			w.expect(p, "success")
			newer.Complete("cancelled")
		}, "failure"},
		"the base changes under a run whose start was skipped": {func(w *world, p *fakegithub.Pull, _ *fakegithub.Run) {
			run := p.StartRun(other)
			w.pass(time.Minute)
			p.Repo.Commit("release", files{"NOTES.md": "1.0"})
			p.SetBase("release")
			run.Upload("tfplan-envs-prod", planOf(original, grown))
			run.Complete("success")
		}, "in_progress"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := w.open("", prod(grown))
			run := planProd(pull, grown)
			w.expect(pull, "success")
			c.happen(w, pull, run)
			w.expect(pull, c.state)
		})
	}
}

func TestProcessDoesNotGoByItsReviewOnceAnotherHasMadeOne(t *testing.T) {
	w := newWorld(t)
	var processes []*bot.Bot
	for w.shared = true; len(processes) < 2; processes = append(processes, w.bot) {
		w.restart()
	}
	w.bot = processes[0]
	pull := w.open("", files{"README.md": "x"})
	w.settle()
	w.bot = processes[1]
	run := planProd(pull, original)
	w.expect(pull, "success", "1 plan")
	w.bot = processes[0]
	run.RerunAll()
	w.expect(pull, "in_progress")
}

func TestLookAtAnUnchangedPullIsConditional(t *testing.T) {
	w := newWorld(t)
	pull := w.open(listed, prod(grown))
	pull.StartRun(fakegithub.RunOptions{})
	w.pass(5 * time.Minute)
	before := len(w.Calls())
	w.pass(5 * time.Minute)
	looked := w.Calls()[before:]
	for _, call := range looked {
		if call.Status != http.StatusNotModified {
			t.Errorf("%+v counts against the rate limit", call)
		}
	}
	if len(looked) == 0 {
		t.Error("the bot did not look")
	}
}

func TestPageAfterAnUnchangedFullOneIsRead(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(replaced)
	id := w.findingID(pull)
	for len(pull.Comments()) < 99 {
		pull.Comment(fakegithub.Reader, "+1")
	}
	pull.Comment(fakegithub.Maintainer, "/accept "+id+" the bucket is empty")
	w.expect(pull, "success")
}

func TestManyEditsArePacedAndDoNotHoldUpTheVerdict(t *testing.T) {
	var w *world
	var edits []time.Time
	var concluded int
	w = newWorldWith(t, fakegithub.Options{Inspect: func(request fakegithub.Request) error {
		switch {
		case strings.HasSuffix(request.Op, "-comment") && request.Method == http.MethodPatch, request.Op == "graphql/resolveReviewThread":
			edits = append(edits, w.now())
		case request.Op == "checks/create":
			concluded = len(edits)
		}
		return nil
	}})
	w.sleeps = true
	pull := w.planned(w.errorsIn()(strings.Fields("a b c d e f g h i j k l")...))
	w.settle()
	w.count("line comments", len(pull.ReviewComments()), 12)
	pull.Push(files{"envs/prod/main.tf": original.hcl() + "# Only this one.\n"})
	planProd(pull, original)
	w.expect(pull, "success")
	for _, comment := range pull.ReviewComments() {
		if !comment.Resolved || !strings.Contains(comment.Body, "Outdated") {
			t.Errorf("left as it was: %+v", comment)
		}
	}
	w.count("edits", len(edits), 25)
	for i := 5; i < len(edits); i++ {
		if pause := edits[i].Sub(edits[i-1]); pause < time.Second {
			t.Errorf("edit %d came after %s", i, pause)
		}
	}
	if concluded > 5 {
		t.Errorf("the verdict waited for %d edits", concluded)
	}
}
