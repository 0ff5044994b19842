package webhook_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"steadyplan/bot"
	"steadyplan/bot/webhook"
)

const (
	secret = "It's a Secret to Everybody"
	opened = `{"action": "opened", "number": 7, "installation": {"id": 1}, "repository": {"id": 2, "full_name": "acme/infra"}}`
)

type queue struct {
	jobs []bot.Job
	err  error
}

func (q *queue) Add(_ context.Context, _ string, jobs []bot.Job) error {
	if q.err == nil {
		q.jobs = append(q.jobs, jobs...)
	}
	return q.err
}

func TestSignatureMatchesGitHubsExample(t *testing.T) {
	const want = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	if got := webhook.Signature([]byte(secret), []byte("Hello, World!")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEmptySecretIsRefused(t *testing.T) {
	if _, err := webhook.New("", &queue{}, slog.Default()); err == nil {
		t.Error("got a receiver that anyone can sign for")
	}
}

func TestAnswers(t *testing.T) {
	set := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	padded := func(size int) string { return opened + strings.Repeat(" ", size-len(opened)) }
	tests := map[string]struct {
		body         string
		change       func(*http.Request)
		queueErr     error
		status, jobs int
	}{
		"stored":           {body: opened, status: 202, jobs: 1},
		"without a GUID":   {body: opened, change: set("X-GitHub-Delivery", ""), status: 202, jobs: 1},
		"at the limit":     {body: padded(webhook.MaxBody), status: 202, jobs: 1},
		"ping":             {body: "{}", change: set("X-GitHub-Event", "ping"), status: 202},
		"no signature":     {body: opened, change: set("X-Hub-Signature-256", ""), status: 401},
		"only the prefix":  {body: opened, change: set("X-Hub-Signature-256", "sha256="), status: 401},
		"another secret":   {body: opened, change: set("X-Hub-Signature-256", webhook.Signature([]byte("other"), []byte(opened))), status: 401},
		"another body":     {body: opened, change: func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader(opened + " ")) }, status: 401},
		"no event":         {body: opened, change: set("X-GitHub-Event", ""), status: 400},
		"not JSON":         {body: "payload=%7B%7D", status: 400},
		"declared too big": {body: opened, change: func(r *http.Request) { r.ContentLength = webhook.MaxBody + 1 }, status: 413},
		"too big, chunked": {body: padded(webhook.MaxBody + 1), change: func(r *http.Request) { r.ContentLength = -1 }, status: 413},
		"not stored":       {body: opened, queueErr: errors.New("disk full"), status: 503},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var log bytes.Buffer
			stored := &queue{err: test.queueErr}
			receiver, err := webhook.New(secret, stored, slog.New(slog.NewTextHandler(&log, nil)))
			if err != nil {
				t.Fatal(err)
			}
			request := httptest.NewRequest(http.MethodPost, "/webhook", strings.NewReader(test.body))
			request.Header.Set("X-GitHub-Event", "pull_request")
			request.Header.Set("X-GitHub-Delivery", "guid")
			request.Header.Set("X-Hub-Signature-256", webhook.Signature([]byte(secret), []byte(test.body)))
			if test.change != nil {
				test.change(request)
			}
			response := httptest.NewRecorder()
			receiver.ServeHTTP(response, request)

			if response.Code != test.status || len(stored.jobs) != test.jobs {
				t.Errorf("got %d %q and %d jobs, want %d and %d", response.Code, response.Body, len(stored.jobs), test.status, test.jobs)
			}
			if test.status == 401 && strings.Contains(log.String(), "guid") {
				t.Errorf("an unsigned request wrote to the log: %s", &log)
			}
		})
	}
}
