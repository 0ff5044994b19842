// Package hub is the bot's access to GitHub: authentication, paging, retries and rate limits. It decides nothing.
//
// It is part of the steadyplan program and is no public API.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"
	"golang.org/x/time/rate"

	"steadyplan/bot/recent"
)

// Options configure an App. Only APIURL may be left empty.
type Options struct {
	AppID      int64
	PrivateKey []byte
	APIURL     string
	Transport  http.RoundTripper
	Clock      Clock
}

// Clock tells the time and lets it pass.
type Clock struct {
	Now   func() time.Time
	Sleep func(context.Context, time.Duration) error
}

// App is the GitHub App across all of its installations. It is safe for concurrent use.
type App struct {
	options Options
	base    *url.URL
	asApp   http.RoundTripper
	answers *recent.Cache[[]byte]

	mu            sync.Mutex
	login         string
	installations map[int64]*installation
}

// installation is what the jobs of one installation share.
type installation struct {
	transport *ghinstallation.Transport
	edits     *rate.Limiter
}

// NewApp checks the options and sends nothing.
func NewApp(options Options) (*App, error) {
	if options.AppID <= 0 {
		return nil, errors.New("the App's ID must be a positive number")
	}
	base, err := url.Parse(strings.TrimRight(cmp.Or(options.APIURL, "https://api.github.com"), "/") + "/")
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, errors.New("the API URL must look like https://api.github.com or https://HOST/api/v3")
	}
	app := &App{options: options, base: base, answers: recent.New[[]byte](answerCacheBytes), installations: map[int64]*installation{}}
	if app.asApp, err = app.newSigner(app.newTransport()); err != nil {
		return nil, fmt.Errorf("read the App's key: %w", err)
	}
	return app, nil
}

// newTransport is called for each installation, since each has a rate limit of its own.
func (a *App) newTransport() http.RoundTripper {
	return &patientTransport{next: a.options.Transport, clock: a.options.Clock}
}

// newSigner is called for each installation too, since ghinstallation writes to its signer.
func (a *App) newSigner(transport http.RoundTripper) (*ghinstallation.AppsTransport, error) {
	signer, err := ghinstallation.NewAppsTransport(transport, a.options.AppID, a.options.PrivateKey)
	if err == nil {
		signer.BaseURL = a.base.String()
	}
	return signer, err
}

// Login returns the name under which the App's comments appear.
func (a *App) Login(ctx context.Context) (string, error) {
	a.mu.Lock()
	login := a.login
	a.mu.Unlock()
	if login != "" {
		return login, nil
	}
	var self struct{ Slug string }
	if _, err := a.newClient(a.asApp).send(ctx, http.MethodGet, "app", nil, &self); err != nil {
		return "", err
	}
	if self.Slug == "" {
		return "", errors.New("GitHub did not tell the App's name")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.login = self.Slug + "[bot]"
	return a.login, nil
}

// Repo is one repository, as one installation sees it.
type Repo struct {
	client
	app         *App
	edits       *rate.Limiter
	owner, name string
}

// Repo returns access to a repository, for the length of one job.
func (a *App) Repo(installationID int64, owner, name string) (*Repo, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	shared := a.installations[installationID]
	if shared == nil {
		signer, err := a.newSigner(withETags(a.newTransport(), a.answers, installationID))
		if err != nil {
			return nil, err
		}
		shared = &installation{ghinstallation.NewFromAppsTransport(signer, installationID), newEditLimiter()}
		// Without options the request's body would be null, which GitHub's schema does not allow.
		shared.transport.InstallationTokenOptions = &github.InstallationTokenOptions{}
		a.installations[installationID] = shared
	}
	repo := &Repo{client: a.newClient(shared.transport), app: a, edits: shared.edits, owner: owner, name: name}
	repo.dropToken = func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.installations, installationID)
	}
	return repo, nil
}

// path returns an endpoint of the repository. Arguments that are names must be escaped already.
func (r *Repo) path(format string, args ...any) string {
	return "repos/" + url.PathEscape(r.owner) + "/" + url.PathEscape(r.name) + fmt.Sprintf(format, args...)
}
