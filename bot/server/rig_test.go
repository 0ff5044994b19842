//go:build unix

// These tests run `steadyplan serve` as a process, against the fake GitHub.
package server_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
	"steadyplan/internal/proctest"
)

var steadyplan = proctest.Binary{Package: "steadyplan/cmd/steadyplan"}

func TestMain(m *testing.M) {
	defer steadyplan.Remove()
	m.Run()
}

// rig is a GitHub and a server that can be restarted. Webhooks go through a proxy, so that their URL outlives a process.
type rig struct {
	t       testing.TB
	github  *fakegithub.Server
	dataDir string
	process *proctest.Process

	mu      sync.RWMutex
	address string // empty while the server is down
}

// newRig has not started the server yet.
func newRig(t testing.TB) *rig {
	t.Helper()
	// The test cache knows what the tests import and read, and would miss a change to the command itself.
	_, _ = os.ReadDir("../../cmd/steadyplan")

	github := bottest.GitHub(t)
	r := &rig{t: t, github: github, dataDir: t.TempDir()}
	proxy := httptest.NewServer(http.HandlerFunc(r.forward))
	github.SetWebhookURL(proxy.URL + "/webhook")
	t.Cleanup(proxy.Close)
	return r
}

func (r *rig) forward(w http.ResponseWriter, request *http.Request) {
	r.mu.RLock()
	address := r.address
	r.mu.RUnlock()
	down := func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	if address == "" {
		down(w, request, nil)
		return
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.ErrorHandler = down
	proxy.ServeHTTP(w, request)
}

// launch runs the command, with settings that override those that work.
func (r *rig) launch(settings ...string) *proctest.Process {
	r.t.Helper()
	own := []string{"STEADYPLAN_ADDR=127.0.0.1:0", "STEADYPLAN_DATA_DIR=" + r.dataDir, "STEADYPLAN_LOG_LEVEL=debug"}
	return proctest.Start(r.t, slices.Concat(r.github.Env(), own, settings), steadyplan.Path(r.t), "serve")
}

func (r *rig) start(settings ...string) *rig {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.process = r.launch(settings...)
	r.address = r.process.Await(r.t, `"msg":"listening","address":"(.+?)"`)
	return r
}

// signal returns the exit status.
func (r *rig) signal(signal syscall.Signal) int {
	r.t.Helper()
	r.mu.Lock()
	r.address = ""
	r.mu.Unlock()
	if err := r.process.Signal(signal); err != nil {
		r.t.Fatal(err)
	}
	return r.process.ExitStatus(r.t)
}

func (r *rig) get(path string) (status int, body string) {
	r.t.Helper()
	response, err := http.Get("http://" + r.address + path)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		r.t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

func (r *rig) flush() {
	r.t.Helper()
	if err := r.github.Flush(); err != nil {
		r.t.Fatal(err)
	}
}

// deliverLast sends only the latest event, which is the run's completion.
func (r *rig) deliverLast() {
	r.t.Helper()
	events := r.github.TakeEvents()
	if err := r.github.Deliver(events[len(events)-1]); err != nil {
		r.t.Fatal(err)
	}
}

// awaitIdle waits until no job is running or about to.
func (r *rig) awaitIdle() {
	r.t.Helper()
	bottest.Eventually(r.t, "the queue is idle", func() bool {
		_, metrics := r.get("/metrics")
		return strings.Contains(metrics, "{state=\"ready\"} 0\n") && strings.Contains(metrics, "{state=\"running\"} 0\n")
	})
}

// awaitVerdict waits until the check has concluded and all else is posted.
func (r *rig) awaitVerdict(pull *fakegithub.Pull, want string) {
	r.t.Helper()
	bottest.Eventually(r.t, "the check concludes", func() bool { return pull.Check().Completed() })
	r.awaitIdle()
	if check := pull.Check(); check.Conclusion != want {
		r.t.Fatalf("the check is %s %s, want %s: %s\n%s", check.Status, check.Conclusion, want, check.Title, check.Summary)
	}
}

func wantPosted(t testing.TB, pull *fakegithub.Pull, comments, suggestions int) {
	t.Helper()
	if c, s := len(pull.AppComments()), len(pull.Suggestions()); c != comments || s != suggestions {
		t.Fatalf("%s#%d has %d comments and %d suggestions, want %d and %d:\n%s", pull.Repo.FullName(), pull.Number, c, s, comments, suggestions, posted(pull))
	}
}

// posted is all the text that the bot put on the pull request.
func posted(pull *fakegithub.Pull) string {
	var texts []string
	for _, check := range pull.CheckRuns() {
		texts = append(texts, check.ExternalID, check.Title, check.Summary, check.Text)
		for _, note := range check.Annotations {
			texts = append(texts, note.Title, note.Message, note.RawDetails)
		}
	}
	for _, comment := range pull.AppComments() {
		texts = append(texts, comment.Body)
	}
	for _, review := range pull.Reviews() {
		texts = append(texts, review.Body)
	}
	for _, comment := range pull.ReviewComments() {
		texts = append(texts, comment.Body)
	}
	return strings.Join(texts, "\n")
}
