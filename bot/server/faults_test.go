//go:build unix

package server_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"testing"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

// expectation is what one pull request must show in the end.
type expectation struct {
	pull                  *fakegithub.Pull
	conclusion            string
	comments, suggestions int
}

func (e expectation) met() bool {
	return e.pull.Check().Conclusion == e.conclusion && len(e.pull.AppComments()) >= e.comments && len(e.pull.Suggestions()) >= e.suggestions
}

// crowd opens pull requests in ten repositories. One in four is clean, and on some a person gives a command.
func crowd(r *rig, size int) []expectation {
	rename, clean := bottest.Case(r.t, "churn/rename-resource"), bottest.Case(r.t, "churn/trap-moved-present")
	repos := map[string]*fakegithub.Repo{}
	var all []expectation
	for i := range size {
		c, name, want := rename, fmt.Sprintf("acme/rename-%d", i%7), expectation{conclusion: "failure", comments: 1, suggestions: 1}
		if i%4 == 0 {
			c, name, want = clean, fmt.Sprintf("acme/clean-%d", i%3), expectation{conclusion: "success"}
		}
		if repos[name] == nil {
			repos[name] = r.github.NewRepo(name, c.Base)
		}
		files := c.Changes()
		files["NOTES.md"] = fmt.Sprintf("Change %d\n", i)
		want.pull = repos[name].OpenPull(fakegithub.PullOptions{Files: files, Fork: i%9 == 0})
		want.pull.Plan(c.Plan)
		switch i % 10 {
		case 1:
			want.pull.Comment(fakegithub.Maintainer, "/recheck")
		case 2:
			want.pull.Comment(fakegithub.Reader, "/accept 0123456789abcdef not mine to accept")
			want.comments++
		}
		all = append(all, want)
	}
	return all
}

func TestFaultsLoseNothingAndRepeatNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a minute")
	}
	t.Parallel()
	const pulls, kills = 200, 3
	r := newRig(t).start()
	all := crowd(r, pulls)

	random := rand.New(rand.NewPCG(1, 2))
	events := r.github.TakeEvents()
	for _, event := range events {
		if random.IntN(3) == 0 {
			events = append(events, event)
		}
	}
	random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	r.github.FailRandomly(1, 0.1)

	// Each kill comes while jobs run and webhooks arrive. Those that fail are the server's to ask for again.
	for wave := range slices.Chunk(events, len(events)/kills+1) {
		before, late := r.github.Count(""), len(wave)*9/10
		r.deliverAll(wave[:late])
		bottest.Eventually(t, "work is under way", func() bool { return r.github.Count("") > before+pulls })
		var sending sync.WaitGroup
		sending.Go(func() { r.deliverAll(wave[late:]) })
		r.signal(syscall.SIGKILL)
		sending.Wait()
		r.start()
	}

	for _, want := range all {
		bottest.Eventually(t, fmt.Sprintf("%s#%d is reviewed", want.pull.Repo.FullName(), want.pull.Number), want.met)
	}
	r.awaitIdle()

	for _, want := range all {
		wantPosted(t, want.pull, want.comments, want.suggestions)
		if !want.met() || len(want.pull.ReviewComments()) != want.suggestions {
			t.Errorf("%s#%d ended with more, or another verdict:\n%s", want.pull.Repo.FullName(), want.pull.Number, posted(want.pull))
		}
	}
	if !slices.ContainsFunc(r.github.Deliveries(), func(d fakegithub.Delivery) bool { return d.Redelivery }) {
		t.Error("no webhook was redelivered, so the kills tested too little")
	}
}

// deliverAll sends from several connections at once, and leaves failures in GitHub's record.
func (r *rig) deliverAll(events []fakegithub.Event) {
	var senders sync.WaitGroup
	for share := range slices.Chunk(events, len(events)/4+1) {
		senders.Go(func() {
			for _, event := range share {
				_ = r.github.Deliver(event)
			}
		})
	}
	senders.Wait()
}
