// Package setup registers the GitHub App through GitHub's manifest flow: a page on loopback hands the manifest to
// GitHub, which sends the browser back with a code that is exchanged, once, for the App's key.
//
// It is part of the steadyplan program and is no public API.
package setup

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/google/go-github/v62/github"

	"steadyplan/deploy"
)

const exchangeTimeout = time.Minute

// flow is one registration.
type flow struct {
	Options
	webURL   string
	manifest deploy.Manifest
	state    string // proves that a request belongs to this run
	done     chan struct{}

	mu      sync.Mutex // held while a code is exchanged
	outcome *outcome
}

// outcome is what became of the App that GitHub registered.
type outcome struct {
	app   app
	files files
	err   error // from saving it
}

// Run serves the page until an App is registered or ctx ends. It saves the App's key and prints the next steps.
func Run(ctx context.Context, options Options) error {
	f := &flow{Options: options, state: rand.Text(), done: make(chan struct{})}
	var err error
	if f.webURL, err = options.webURL(); err != nil {
		return err
	}
	if f.manifest, err = options.manifest(f.webURL); err != nil {
		return err
	}
	if f.Dir, err = prepareDir(options.Dir); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(options.Port)))
	if err != nil {
		return err
	}
	origin := "http://" + listener.Addr().String()
	f.manifest.RedirectURL = origin + "/registered"

	server := &http.Server{Handler: f.routes(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	page := origin + "/?state=" + f.state
	fmt.Fprintf(f.Out, "To register the App on %s, open this page in your browser:\n\n  %s\n\n", f.webURL, page)
	if f.Open != nil {
		f.Open(page)
	}

	select {
	case <-f.done:
	case <-ctx.Done():
	}
	// The last page gets a moment to arrive. A browser's spare connections would keep Shutdown waiting.
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		server.Close()
	}
	return f.finish()
}

// finish waits for an exchange that is under way, since GitHub shows a key only once.
func (f *flow) finish() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.outcome == nil:
		return errors.New("stopped before an App was registered; nothing was written")
	case f.outcome.err != nil:
		return fmt.Errorf("the App %s is registered, but saving it failed: %w\nGenerate a new private key and set a new webhook secret at %s",
			f.outcome.app.Slug, f.outcome.err, f.outcome.app.SettingsURL)
	}
	return f.printNextSteps()
}

func (f *flow) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", f.checkingState(f.showStart))
	mux.HandleFunc("GET /registered", f.checkingState(f.receiveCode))
	return mux
}

// checkingState keeps other sites, and other users of this computer, from planting an App of their own.
func (f *flow) checkingState(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		if subtle.ConstantTimeCompare([]byte(req.URL.Query().Get("state")), []byte(f.state)) != 1 {
			showProblem(w, http.StatusForbidden, "This address does not belong to the running steadyplan setup. Open the one that it printed.")
			return
		}
		next(w, req)
	}
}

func (f *flow) receiveCode(w http.ResponseWriter, req *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.outcome == nil {
		registered, err := f.exchange(req.URL.Query().Get("code"))
		if err != nil {
			fmt.Fprintf(f.Out, "%v\n", err)
			showProblem(w, http.StatusBadGateway, err.Error())
			return
		}
		f.outcome = &outcome{app: registered}
		f.outcome.files, f.outcome.err = f.save(registered)
		close(f.done)
	}
	if f.outcome.err != nil {
		showProblem(w, http.StatusInternalServerError, "The App is registered, but saving it failed. The terminal says what to do.")
		return
	}
	f.showDone(w)
}

// app is a registered App.
type app struct {
	ID            int64
	Slug          string
	Key           string
	WebhookSecret string
	OwnSecret     bool // GitHub made no secret, and must still be given this one
	InstallURL    string
	SettingsURL   string
}

// exchange trades the code for the App. It goes on when the browser leaves, since it cannot be done twice.
func (f *flow) exchange(code string) (app, error) {
	if code == "" {
		return app{}, errors.New("GitHub sent no code; start again from the first page")
	}
	client := github.NewClient(&http.Client{Timeout: exchangeTimeout})
	client.BaseURL, _ = url.Parse(f.apiURL() + "/") // webURL has parsed it
	config, resp, err := client.Apps.CompleteAppManifest(context.Background(), url.PathEscape(code))

	// The errors of the client quote the URL, whose code is as good as the key.
	var unreachable *url.Error
	switch {
	case errors.As(err, &unreachable):
		return app{}, fmt.Errorf("cannot reach %s (%w); reload the page to try again", f.apiURL(), unreachable.Err)
	case resp != nil && resp.StatusCode == http.StatusNotFound:
		return app{}, fmt.Errorf("GitHub does not know the code, which works once and for an hour; delete the App at %s and start again from the first page",
			f.webURL+settingsPath(f.Organization))
	case resp == nil:
		return app{}, errors.New("the code could not be sent; start again from the first page")
	case err != nil || config.GetID() == 0 || config.GetPEM() == "":
		return app{}, fmt.Errorf("%s answered %d without the App's key; reload the page to try again", f.apiURL(), resp.StatusCode)
	}
	registered := app{
		ID: config.GetID(), Slug: config.GetSlug(), Key: config.GetPEM(), WebhookSecret: config.GetWebhookSecret(),
		InstallURL:  config.GetHTMLURL() + "/installations/new",
		SettingsURL: f.webURL + settingsPath(f.Organization) + "/" + config.GetSlug(),
	}
	if registered.WebhookSecret == "" {
		registered.WebhookSecret, registered.OwnSecret = rand.Text(), true
	}
	return registered, nil
}
