package hub

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// GitHub itself gives up on a request after ten seconds.
	requestTimeout   = 15 * time.Second
	attempts         = 4
	firstPause       = 100 * time.Millisecond
	defaultLimitWait = time.Minute
	longestLimitWait = time.Hour
	mostAnswerBytes  = 128 << 20
)

// Retry repeats work, after short pauses, while it fails in a way that may pass. The work must be safe to repeat.
func (c Clock) Retry(ctx context.Context, work func() error) error {
	for attempt := 0; ; attempt++ {
		err := work()
		if err == nil || attempt == attempts-1 || Refused(err) || Limited(err) || c.Sleep(ctx, firstPause<<attempt) != nil {
			return err
		}
	}
}

type repeatableKey struct{}

// repeatable marks a write that has the same effect however often it lands.
func repeatable(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatableKey{}, true)
}

// patientTransport repeats requests that are safe to repeat, and keeps quiet while a rate limit lasts.
type patientTransport struct {
	next  http.RoundTripper
	clock Clock

	mu         sync.Mutex
	quietUntil time.Time
	// strikes counts the limits in a row that named no wait.
	strikes int
}

var errServer = errors.New("server error")

func (t *patientTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	safe := request.Method == http.MethodGet || request.Context().Value(repeatableKey{}) != nil ||
		strings.HasSuffix(request.URL.Path, "/access_tokens")
	if !safe {
		return t.once(request)
	}
	var response *http.Response
	err := t.clock.Retry(request.Context(), func() (err error) {
		if response, err = t.once(request); err == nil && mayPass(response.StatusCode) { //nolint:bodyclose // once has closed it.
			return errServer
		}
		return err
	})
	if errors.Is(err, errServer) {
		return response, nil
	}
	return response, err
}

func mayPass(status int) bool { return status >= 500 && status != http.StatusNotImplemented }

// once reads the whole answer, so that the time limit and the retries also cover its body.
func (t *patientTransport) once(request *http.Request) (*http.Response, error) {
	t.mu.Lock()
	wait := t.quietUntil.Sub(t.clock.Now())
	t.mu.Unlock()
	if wait > 0 {
		return nil, &LimitError{Wait: wait}
	}
	ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
	defer cancel()
	request = request.Clone(ctx)
	if request.GetBody != nil {
		var err error
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := buffer(response)
	if err != nil {
		return nil, err
	}
	if wait := t.noteLimit(response, body); wait > 0 {
		return nil, &LimitError{Wait: wait}
	}
	return response, nil
}

// noteLimit returns how long the answer asks us to wait, or 0 if it is no rate limit.
func (t *patientTransport) noteLimit(response *http.Response, body []byte) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.clock.Now()
	wait, named := namedWait(response.Header, now)
	limited := response.StatusCode == http.StatusTooManyRequests ||
		response.StatusCode == http.StatusForbidden && (named || bytes.Contains(bytes.ToLower(body), []byte("rate limit")))
	if !limited {
		if request := response.Request; request != nil && request.Method != http.MethodGet {
			t.strikes = 0
		}
		return 0
	}
	if !named {
		wait = defaultLimitWait << min(t.strikes, 4)
		t.strikes++
	}
	wait = min(max(wait, time.Second), longestLimitWait)
	t.quietUntil = now.Add(wait)
	return wait
}

func namedWait(header http.Header, now time.Time) (time.Duration, bool) {
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return time.Unix(reset, 0).Sub(now), true
	}
	return 0, false
}
