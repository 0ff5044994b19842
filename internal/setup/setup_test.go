package setup

import (
	"context"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"steadyplan/deploy"
	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

// run is a setup that is waiting for the browser.
type run struct {
	t    *testing.T
	dir  string
	page string
	stop context.CancelFunc
	wait func() (output string, err error)
}

func start(t *testing.T, options Options) *run {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var output strings.Builder
	opened, ended := make(chan string, 1), make(chan error, 1)
	options.Dir, options.Out, options.Open = filepath.Join(t.TempDir(), "keys"), &output, func(page string) { opened <- page }
	go func() { ended <- Run(ctx, options) }()

	r := &run{t: t, dir: options.Dir, stop: stop}
	r.wait = sync.OnceValues(func() (string, error) {
		err := <-ended
		return output.String(), err
	})
	select {
	case r.page = <-opened:
		t.Cleanup(func() { _, _ = r.wait() })
	case err := <-ended:
		t.Fatal(err)
	}
	return r
}

// visit gets a page, or posts a form, and follows no redirect.
func (r *run) visit(address string, form url.Values) (status int, body, location string) {
	r.t.Helper()
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req, _ := http.NewRequest(method, address, strings.NewReader(form.Encode()))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := client.Do(req)
	if err != nil {
		r.t.Fatal(err)
	}
	defer resp.Body.Close()
	content, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(content), resp.Header.Get("Location")
}

// confirm submits our form and then GitHub's, and returns the address to which GitHub sends the browser back.
func (r *run) confirm(github *fakegithub.Server) string {
	r.t.Helper()
	form := regexp.MustCompile(`action="(.*?)">\s*<input type="hidden" name="(.*?)" value="(.*?)"`)
	_, body, location := r.visit(r.page, nil)
	for _, base := range []string{"", github.WebURL} {
		fields := form.FindStringSubmatch(body)
		if fields == nil {
			r.t.Fatalf("no form in %s", body)
		}
		_, body, location = r.visit(base+html.UnescapeString(fields[1]), url.Values{fields[2]: {html.UnescapeString(fields[3])}})
	}
	return location
}

func (r *run) expectStatus(address string, want int) string {
	r.t.Helper()
	status, body, _ := r.visit(address, nil)
	if status != want {
		r.t.Fatalf("status %d, want %d: %s", status, want, body)
	}
	return body
}

func (r *run) expectSaved(github *fakegithub.Server) (output string) {
	r.t.Helper()
	output, err := r.wait()
	if err != nil {
		r.t.Fatal(err)
	}
	app := github.App()
	settings := fmt.Sprintf("STEADYPLAN_APP_ID=%d\nSTEADYPLAN_PRIVATE_KEY_FILE=%s\nSTEADYPLAN_WEBHOOK_SECRET=%s\nSTEADYPLAN_GITHUB_API_URL=%s\n",
		app.ID, shellWord(filepath.Join(r.dir, keyName)), app.WebhookSecret, github.APIURL)
	for name, want := range map[string]string{keyName: string(app.PrivateKey), settingsName: settings} {
		path := filepath.Join(r.dir, name)
		if got := read(r.t, path); got != want {
			r.t.Errorf("%s holds %q, want %q", name, got, want)
		}
		if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			r.t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	if strings.Contains(output, app.WebhookSecret) || strings.Contains(output, "PRIVATE KEY") {
		r.t.Errorf("a secret was printed:\n%s", output)
	}
	return output
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestRegistersWhatTheManifestAsksFor(t *testing.T) {
	t.Parallel()
	github := bottest.GitHub(t)
	run := start(t, Options{APIURL: github.APIURL + "/", Name: `our "<bot>"`, ReadOnly: true})
	page := run.expectStatus(run.confirm(github), http.StatusOK)
	output := run.expectSaved(github)

	app, want := github.App(), deploy.AppManifest()
	want.Permissions["contents"] = "read"
	if !maps.Equal(app.Permissions, want.Permissions) || !slices.Equal(app.Events, want.Events) || app.Slug != `our-"<bot>"` {
		t.Errorf("registered %s with %v and %v", app.Slug, app.Permissions, app.Events)
	}
	if strings.Contains(page, app.WebhookSecret) || strings.Contains(page, "<bot>") {
		t.Errorf("the last page shows a secret or markup:\n%s", page)
	}
	for _, step := range []string{"steadyplan serve", "tick Active", "/installations/new"} {
		if !strings.Contains(output, step) {
			t.Errorf("the next steps lack %q:\n%s", step, output)
		}
	}
}

func TestAWrongStateIsRefusedAndTheFlowGoesOn(t *testing.T) {
	t.Parallel()
	github := bottest.GitHub(t)
	run := start(t, Options{APIURL: github.APIURL})
	back := run.confirm(github)
	origin, state, _ := strings.Cut(run.page, "?state=")

	if page := run.expectStatus(origin, http.StatusForbidden); strings.Contains(page, state) {
		t.Error("the refusal gives the state away")
	}
	run.expectStatus(strings.Replace(back, state, "", 1), http.StatusForbidden)
	run.expectStatus(strings.Replace(back, state, strings.ToLower(state), 1), http.StatusForbidden)
	if calls := github.Count(""); calls != 0 {
		t.Errorf("%d calls were made for a wrong state", calls)
	}
	run.expectStatus(back, http.StatusOK)
	run.expectSaved(github)
}

func TestAFailedExchangeCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	github := bottest.GitHub(t)
	run := start(t, Options{APIURL: github.APIURL})
	back := run.confirm(github)
	address, _ := url.Parse(back)
	code := address.Query().Get("code")

	github.Inject(fakegithub.Fault{Status: http.StatusServiceUnavailable})
	github.Inject(fakegithub.Fault{})
	for _, failing := range []string{back, back, strings.Replace(back, code, "unknown", 1), strings.Replace(back, code, "", 1)} {
		run.expectStatus(failing, http.StatusBadGateway)
	}
	run.expectStatus(back, http.StatusOK)
	output := run.expectSaved(github)
	if strings.Contains(output, code) {
		t.Errorf("the code was printed:\n%s", output)
	}
	for _, cause := range []string{"answered 503", "cannot reach", "does not know the code", "sent no code"} {
		if !strings.Contains(output, cause) {
			t.Errorf("the output lacks %q:\n%s", cause, output)
		}
	}
}

func TestAnInterruptDuringTheExchangeLosesNoKey(t *testing.T) {
	t.Parallel()
	github := bottest.GitHub(t)
	run := start(t, Options{APIURL: github.APIURL})
	back := run.confirm(github)
	hold := github.HoldAnswer("apps/create-from-manifest")
	go func() {
		<-hold.Arrived
		run.stop()
	}()
	// The server gives up on the browser while GitHub has still not answered.
	if resp, err := (&http.Client{Transport: &http.Transport{}}).Get(back); err == nil {
		resp.Body.Close()
		t.Error("the page came before GitHub's answer")
	}
	hold.Release()
	run.expectSaved(github)
}

func TestAnInterruptBeforeItWritesNothing(t *testing.T) {
	t.Parallel()
	run := start(t, Options{APIURL: bottest.GitHub(t).APIURL})
	run.stop()
	_, err := run.wait()
	if left, _ := os.ReadDir(run.dir); err == nil || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}

func TestAnExistingFileStopsItBeforeThePage(t *testing.T) {
	t.Parallel()
	for _, name := range []string{keyName, settingsName} {
		dir := bottest.WriteFiles(t, fakegithub.Files{name: "old"})
		err := Run(t.Context(), Options{APIURL: bottest.GitHub(t).APIURL, Dir: dir, Out: io.Discard})
		if err == nil || !strings.Contains(err.Error(), name) || read(t, filepath.Join(dir, name)) != "old" {
			t.Errorf("with an old %s: %v", name, err)
		}
	}
}

func TestAKeyThatAppearsMeanwhileIsKeptAndSoIsTheNewOne(t *testing.T) {
	t.Parallel()
	github := bottest.GitHub(t)
	run := start(t, Options{APIURL: github.APIURL})
	if err := os.WriteFile(filepath.Join(run.dir, keyName), []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	run.expectStatus(run.confirm(github), http.StatusOK)
	output, err := run.wait()
	others, _ := filepath.Glob(filepath.Join(run.dir, "steadyplan-*.pem"))
	if err != nil || len(others) != 1 {
		t.Fatalf("got %v, and the keys %v", err, others)
	}
	if read(t, filepath.Join(run.dir, keyName)) != "old" || read(t, others[0]) != string(github.App().PrivateKey) {
		t.Error("a key was lost")
	}
	if !strings.Contains(output, others[0]) || !strings.Contains(read(t, filepath.Join(run.dir, settingsName)), others[0]) {
		t.Error("the output or the settings do not name the new key")
	}
}

func TestAMissingWebhookSecretIsMadeHere(t *testing.T) {
	t.Parallel()
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"id": 1, "slug": "app", "pem": "key", "webhook_secret": null}`)
	}))
	defer github.Close()
	run := start(t, Options{APIURL: github.URL})
	run.expectStatus(strings.Replace(run.page, "/?", "/registered?code=code&", 1), http.StatusOK)
	output, err := run.wait()
	settings := read(t, filepath.Join(run.dir, settingsName))
	if err != nil || !strings.Contains(output, "GitHub made no webhook secret") || !regexp.MustCompile(`SECRET=\w{26}`).MatchString(settings) {
		t.Errorf("got %v, with the output\n%s\nand the settings\n%s", err, output, settings)
	}
}
