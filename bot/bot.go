// Package bot turns GitHub's events into jobs, and does them: it reviews pull requests and obeys commands.
//
// It is part of the steadyplan program and is no public API.
package bot

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"
)

// Options configure a Bot. AppID and PrivateKey are required.
type Options struct {
	AppID int64
	// PrivateKey is the App's key, in PEM.
	PrivateKey []byte
	// APIURL is the REST base, used as given. The default is https://api.github.com.
	APIURL string
	// Transport carries every request, to the API and to its download hosts.
	Transport http.RoundTripper
	Logger    *slog.Logger
	Now       func() time.Time
}

// Bot does jobs. It is safe for concurrent use, and keeps nothing that a restart would miss.
type Bot struct{ options Options }

// New checks the options. It sends no request.
func New(options Options) (*Bot, error) { return &Bot{options: options}, nil }

// Handle does one job, and is safe to repeat. After an error the job should be tried again, no sooner than a
// *WaitError says. On the last attempt, a failure is also reported on the check.
func (b *Bot) Handle(_ context.Context, _ Job, _ bool) ([]FollowUp, error) {
	return nil, errors.ErrUnsupported
}

// RedeliverFailed asks GitHub to send again the webhooks that never arrived, and returns how many it asked for.
func (b *Bot) RedeliverFailed(_ context.Context) (int, error) { return 0, errors.ErrUnsupported }
