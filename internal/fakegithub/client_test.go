package fakegithub_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	fake "steadyplan/internal/fakegithub"
)

type object = map[string]any

// world is a fake GitHub with one repository, and a bare client that holds an installation token.
type world struct {
	*fake.Server
	t       *testing.T
	repo    *fake.Repo
	token   string
	accept  string
	elapsed *atomic.Int64
}

func newWorld(t *testing.T, opts fake.Options, files fake.Files) *world {
	t.Helper()
	w := &world{t: t, elapsed: new(atomic.Int64)}
	start := time.Now()
	opts.Now = func() time.Time { return start.Add(time.Duration(w.elapsed.Load())) }
	var err error
	if w.Server, err = fake.Start(opts); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	w.repo = w.NewRepo("example/infra", files)
	w.token = w.newToken(nil).expect(http.StatusCreated).text("token")
	return w
}

func (w *world) advance(d time.Duration) { w.elapsed.Add(int64(d)) }

func (w *world) as(token string) *world {
	other := *w
	other.token = token
	return &other
}

func (w *world) accepting(mediaType string) *world {
	other := *w
	other.accept = mediaType
	return &other
}

func (w *world) asApp() *world { return w.as(w.jwt(w.App().ID, 5*time.Minute)) }

func (w *world) jwt(issuer int64, life time.Duration) string {
	w.t.Helper()
	key, err := jwt.ParseRSAPrivateKeyFromPEM(w.App().PrivateKey)
	if err != nil {
		w.t.Fatal(err)
	}
	claims := jwt.MapClaims{"iss": issuer, "iat": time.Now().Add(-time.Minute).Unix(), "exp": time.Now().Add(life).Unix()}
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key)
	if err != nil {
		w.t.Fatal(err)
	}
	return signed
}

func (w *world) newToken(narrowed object) answer {
	return w.asApp().post(fmt.Sprintf("/app/installations/%d/access_tokens", w.App().InstallationID), narrowed)
}

func (w *world) get(format string, args ...any) answer {
	return w.do(http.MethodGet, fmt.Sprintf(format, args...), nil)
}

func (w *world) post(path string, body object) answer  { return w.do(http.MethodPost, path, body) }
func (w *world) patch(path string, body object) answer { return w.do(http.MethodPatch, path, body) }

func (w *world) graphQL(query string, variables object) answer {
	return w.post(w.GraphQLURL, object{"query": query, "variables": variables}).expect(http.StatusOK)
}

// do follows no redirect. A path is a URL, or relative to the API, where "~" stands for the repository.
func (w *world) do(method, path string, body object) answer {
	encoded, _ := json.Marshal(body)
	if !strings.HasPrefix(path, "http://") {
		path = w.APIURL + strings.Replace(path, "~", "/repos/example/infra", 1)
	}
	req, _ := http.NewRequestWithContext(w.t.Context(), method, path, bytes.NewReader(encoded))
	req.Header.Set("Accept", w.accept)
	if w.token != "" {
		req.Header.Set("Authorization", "Bearer "+w.token)
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return answer{t: w.t}
	}
	defer resp.Body.Close()
	content, _ := io.ReadAll(resp.Body)
	return answer{w.t, resp.StatusCode, resp.Header, content}
}

type answer struct {
	t      *testing.T
	status int // 0 if the connection was dropped
	header http.Header
	body   []byte
}

func (a answer) expect(status int) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("status %d, want %d: %s", a.status, status, a.body)
	}
	return a
}

// text prints the JSON value at a path such as "jobs.0.name", or with "#" at its end the length of a list.
func (a answer) text(path string) string {
	a.t.Helper()
	var value any
	decoder := json.NewDecoder(bytes.NewReader(a.body))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		a.t.Fatalf("%v in %q", err, a.body)
	}
	for step := range strings.SplitSeq(path, ".") {
		list, isList := value.([]any)
		index, err := strconv.Atoi(step)
		switch {
		case isList && step == "#":
			value = len(list)
		case isList && err == nil && index < len(list):
			value = list[index]
		default:
			fields, _ := value.(object)
			value = fields[step]
		}
	}
	return fmt.Sprint(value)
}

// has checks values by path; nil is for null or absent.
func (a answer) has(want object) answer {
	a.t.Helper()
	for path, value := range want {
		if got := a.text(path); got != fmt.Sprint(value) {
			a.t.Errorf("%s is %s, want %v", path, got, value)
		}
	}
	return a
}

func (a answer) nextPage() string {
	for link := range strings.SplitSeq(a.header.Get("Link"), ", ") {
		if address, isNext := strings.CutSuffix(link, `>; rel="next"`); isNext {
			return address[1:]
		}
	}
	return ""
}

// lastEvent takes the waiting events and returns the last one's payload.
func (w *world) lastEvent(name string) answer {
	w.t.Helper()
	events := w.TakeEvents()
	if len(events) == 0 || events[len(events)-1].Name != name {
		w.t.Fatalf("the last of %d events is not %s", len(events), name)
	}
	return answer{t: w.t, body: events[len(events)-1].Body}
}

func (w *world) expectViolations(count int) {
	w.t.Helper()
	if got := w.Violations(); len(got) != count {
		w.t.Errorf("violations: %q, want %d", got, count)
	}
}

// numbered returns the lines "line 1" and on, with some of them changed.
func numbered(count int, changed ...int) string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("line %d\n", i+1)
	}
	for _, number := range changed {
		lines[number-1] = fmt.Sprintf("changed %d\n", number)
	}
	return strings.Join(lines, "")
}
