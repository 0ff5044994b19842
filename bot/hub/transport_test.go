package hub

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// script answers each request with the next status, and for 0 says nothing until the client gives up.
type script struct {
	statuses []int
	body     string
	sent     int
}

func (s *script) RoundTrip(request *http.Request) (*http.Response, error) {
	status := s.statuses[min(s.sent, len(s.statuses)-1)]
	if s.sent++; status == 0 {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(s.body)), Request: request}, nil
}

func patient(next http.RoundTripper) *patientTransport {
	return &patientTransport{next: next, clock: Clock{Now: time.Now, Sleep: func(context.Context, time.Duration) error { return nil }}}
}

func statusOf(transport http.RoundTripper, method string) (int, error) {
	request, _ := http.NewRequest(method, "http://127.0.0.1/", nil)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func TestOnlyWhatIsSafeIsRepeated(t *testing.T) {
	for name, c := range map[string]struct {
		method       string
		statuses     []int
		status, sent int
	}{
		"a read that hangs":         {http.MethodGet, []int{0, 502, 200}, 200, 3},
		"a read that keeps failing": {http.MethodGet, []int{503}, 503, attempts},
		"a read that is refused":    {http.MethodGet, []int{403, 200}, 403, 1},
		"a write that hangs":        {http.MethodPost, []int{0, 201}, 0, 1},
		"a write that fails":        {http.MethodPatch, []int{502, 200}, 502, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			github := &script{statuses: c.statuses}
			if status, err := statusOf(patient(github), c.method); status != c.status || github.sent != c.sent {
				t.Errorf("%s: got %d after %d requests, want %d after %d; error: %v", name, status, github.sent, c.status, c.sent, err)
			}
		})
	}
}

func TestLimitThatNamesNoWaitBacksOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport := patient(&script{statuses: []int{403}, body: `{"message":"You have exceeded a secondary rate limit."}`})
		for _, want := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
			_, err := statusOf(transport, http.MethodPost)
			if limit, ok := errors.AsType[*LimitError](err); !ok || limit.Wait != want {
				t.Fatalf("got %#v, want a wait of %s", err, want)
			}
			time.Sleep(want)
		}
	})
}
