//go:build unix

package server_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

func TestRefusesToStart(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	key := string(r.github.App().PrivateKey)
	for want, settings := range map[string][]string{
		"STEADYPLAN_WEBHOOK_SECRET is not set":          {"STEADYPLAN_WEBHOOK_SECRET="},
		"STEADYPLAN_APP_ID is not set":                  {"STEADYPLAN_APP_ID=", "STEADYPLAN_WEBHOOK_SECRET="},
		"STEADYPLAN_APP_ID must be a positive number":   {"STEADYPLAN_APP_ID=Iv1.client-id"},
		"STEADYPLAN_WORKERS must be a positive number":  {"STEADYPLAN_WORKERS=0"},
		"STEADYPLAN_MEMORY_MB must be a positive":       {"STEADYPLAN_MEMORY_MB=2GB"},
		"STEADYPLAN_PRIVATE_KEY_FILE is not set":        {"STEADYPLAN_PRIVATE_KEY="},
		"are both set":                                  {"STEADYPLAN_PRIVATE_KEY_FILE=key.pem"},
		"names a file that cannot be read":              {"STEADYPLAN_PRIVATE_KEY=", "STEADYPLAN_PRIVATE_KEY_FILE=" + key},
		"does not give an RSA private key":              {"STEADYPLAN_PRIVATE_KEY=" + key[:500]},
		"STEADYPLAN_GITHUB_API_URL must be a URL":       {"STEADYPLAN_GITHUB_API_URL=127.0.0.1/api/v3"},
		"STEADYPLAN_LOG_LEVEL must be":                  {"STEADYPLAN_LOG_LEVEL=loud"},
		"address already in use":                        {"STEADYPLAN_ADDR=" + r.address},
		"create the data folder":                        {"STEADYPLAN_DATA_DIR=" + filepath.Join(r.dataDir, "lock", "below")},
		"another steadyplan process is using the data ": nil,
	} {
		process := r.launch(settings...)
		status := process.ExitStatus(t)
		if output := process.Output(); status != 1 || !strings.Contains(output, want) || strings.Contains(output, key[100:120]) {
			t.Errorf("got status %d, want 1 with %q and without the key:\n%s", status, want, output)
		}
	}
}

func TestKeyMayBeAFileOrOneLine(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	key, file := r.github.App().PrivateKey, filepath.Join(t.TempDir(), "key.pem")
	if err := os.WriteFile(file, key, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, settings := range [][]string{
		{"STEADYPLAN_PRIVATE_KEY=", "STEADYPLAN_PRIVATE_KEY_FILE=" + file},
		{"STEADYPLAN_PRIVATE_KEY=" + strings.ReplaceAll(string(key), "\n", `\n`)},
	} {
		r.start(settings...).process.Await(t, "asked GitHub to redeliver")
		r.signal(syscall.SIGINT)
	}
}

func TestRoutesMetricsAndLogs(t *testing.T) {
	t.Parallel()
	r, _ := reviewed(t, "churn/trap-moved-present", "success")
	unsigned := fakegithub.Event{Name: "pull_request", GUID: "unsigned", Body: []byte("{}")}
	if err := r.github.Deliver(unsigned); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("an unsigned webhook got %v, want 401", err)
	}
	for path, want := range map[string]int{"/healthz": 200, "/metrics": 200, "/webhook": 405, "/": 404} {
		if status, _ := r.get(path); status != want {
			t.Errorf("GET %s: got %d, want %d", path, status, want)
		}
	}
	_, metrics := r.get("/metrics")
	for _, want := range []string{
		`steadyplan_webhook_seconds_count{code="202"}`,
		`steadyplan_webhook_seconds_count{code="401"} 1`,
		`steadyplan_attempt_seconds_count{kind="review",outcome="done"}`,
		`steadyplan_github_requests_total{code="201",method="post"}`,
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	r.signal(syscall.SIGTERM)
	for line := range strings.Lines(r.process.Output()) {
		var entry struct{ Level string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Level == "ERROR" {
			t.Errorf("want JSON and no error in the log: %s", line)
		}
	}
}

// heldReview returns once a review waits for GitHub to take its comment.
func heldReview(t *testing.T) (*rig, *fakegithub.Pull, fakegithub.Hold) {
	t.Helper()
	r := newRig(t).start()
	pull := bottest.PlannedPull(t, r.github, "churn/rename-resource")
	hold := r.github.Hold("issues/create-comment")
	// One event makes one job, so nothing else can finish the review in its stead.
	r.deliverLast()
	bottest.Eventually(t, "the review posts", func() bool { return r.github.Count("issues/create-comment") > 0 })
	return r, pull, hold
}

func TestShutdownLetsAReviewFinish(t *testing.T) {
	t.Parallel()
	r, pull, hold := heldReview(t)
	if err := r.process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	r.process.Await(t, "shutting down")
	hold.Release()
	if status := r.process.ExitStatus(t); status != 0 || !pull.Check().Completed() {
		t.Errorf("exited with %d, and the check is %s", status, pull.Check().Status)
	}
	wantPosted(t, pull, 1, 1)
}

func TestUnfinishedReviewResumes(t *testing.T) {
	t.Parallel()
	for signal, wantStatus := range map[syscall.Signal]int{syscall.SIGTERM: 0, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			r, pull, _ := heldReview(t)
			if status := r.signal(signal); status != wantStatus {
				t.Errorf("exited with %d, want %d", status, wantStatus)
			}
			r.start().awaitVerdict(pull, "failure")
			wantPosted(t, pull, 1, 1)
		})
	}
}

func TestWebhooksMissedWhileDownAreRedelivered(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	pull := bottest.PlannedPull(t, r.github, "churn/rename-resource")
	if r.github.Flush() == nil {
		t.Fatal("a server that is down took a webhook")
	}
	r.github.Inject(fakegithub.Fault{Op: "apps/list-webhook-deliveries", Status: 503, Times: 4})
	r.start().awaitVerdict(pull, "failure")
	wantPosted(t, pull, 1, 1)
}
