package fakegithub_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"

	"steadyplan/internal/bottest"
	fake "steadyplan/internal/fakegithub"
)

func TestSignMatchesGitHubsExample(t *testing.T) {
	const want = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	if got := fake.Sign("It's a Secret to Everybody", []byte("Hello, World!")); got != want {
		t.Errorf("got %s", got)
	}
}

func TestEveryKindOfEventIsSignedAndParses(t *testing.T) {
	w, pull := twoHunks(t)
	pull.Plan(nil)
	pull.Comment(fake.Author, "/recheck")
	w.check(pull, object{"conclusion": "failure"})
	pull.Check().RerunSuite(fake.Author)
	pull.Enqueue().Dequeue()
	pull.Merge()

	seen := map[string]bool{}
	for _, event := range w.TakeEvents() {
		seen[event.Name] = true
		if err := github.ValidateSignature(event.Signature, event.Body, []byte(w.App().WebhookSecret)); err != nil {
			t.Errorf("%s: %v", event.Name, err)
		}
		if _, err := github.ParseWebHook(event.Name, event.Body); err != nil {
			t.Errorf("%s: %v", event.Name, err)
		}
	}
	if len(seen) != len(w.App().Events) {
		t.Errorf("saw %v, want all of %v", seen, w.App().Events)
	}
}

func TestAFailedDeliveryCanBeSentAgainForThreeDays(t *testing.T) {
	w, pull := twoHunks(t)
	var status atomic.Int32
	status.Store(http.StatusServiceUnavailable)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	defer receiver.Close()
	w.SetWebhookURL(receiver.URL)
	pull.Push(nil)
	if w.Flush() == nil {
		t.Error("Flush reports no failure")
	}

	status.Store(http.StatusAccepted)
	app := w.asApp()
	newest := app.get("/app/hook/deliveries?per_page=1").has(object{"#": 1, "0.action": "synchronize", "0.status_code": 503})
	oldest := app.get("%s", newest.nextPage()).has(object{"0.action": "opened"})
	again := "/app/hook/deliveries/" + oldest.text("0.id") + "/attempts"
	app.post(again, nil).expect(http.StatusAccepted)
	bottest.Eventually(t, "it is delivered again", func() bool { return len(w.Deliveries()) == 3 })
	app.get("/app/hook/deliveries?status=success").has(object{"#": 1, "0.guid": oldest.text("0.guid"), "0.redelivery": true})

	w.advance(73 * time.Hour)
	app.post(again, nil).expect(http.StatusNotFound)
}
