// Package webhook receives GitHub's deliveries, for the server and for Lambda alike.
//
// It is part of the steadyplan program and is no public API.
package webhook

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"net/http"

	"golang.org/x/sync/semaphore"

	"steadyplan/bot"
)

// MaxBody is the size of the largest delivery that GitHub sends.
const MaxBody = 25 << 20

// Queue keeps the jobs of a delivery. GitHub never sends one again by itself, so they must be durable when Add returns.
type Queue interface {
	Add(ctx context.Context, delivery string, jobs []bot.Job) error
}

// Answer is the reply to a delivery. GitHub shows its text in the App's list of recent deliveries.
type Answer struct {
	Status int
	Text   string
}

var (
	queued    = Answer{http.StatusAccepted, "queued"}
	ignored   = Answer{http.StatusAccepted, "nothing to do for this event"}
	unsigned  = Answer{http.StatusUnauthorized, "X-Hub-Signature-256 is missing or does not match the webhook secret"}
	tooLarge  = Answer{http.StatusRequestEntityTooLarge, "the body is over the limit of 25 MB"}
	cutShort  = Answer{http.StatusRequestTimeout, "the body did not arrive whole and in time"}
	unnamed   = Answer{http.StatusBadRequest, "X-GitHub-Event is missing"}
	notStored = Answer{http.StatusServiceUnavailable, "the event could not be stored; redeliver it"}
)

// Receiver turns signed deliveries into queued jobs.
type Receiver struct {
	secret []byte
	queue  Queue
	log    *slog.Logger
	// large has a place for each large body that is in memory.
	large *semaphore.Weighted
}

// New refuses an empty secret, with which anyone could sign.
func New(secret string, queue Queue, log *slog.Logger) (*Receiver, error) {
	if secret == "" {
		return nil, errors.New("the webhook secret is empty")
	}
	return &Receiver{secret: []byte(secret), queue: queue, log: log, large: semaphore.NewWeighted(largeAtOnce)}, nil
}

// ServeHTTP reads a delivery, up to MaxBody, and answers it.
func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	answer := r.read(w, request)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(answer.Status)
	_, _ = io.WriteString(w, answer.Text+"\n")
}

// Receive answers a delivery whose body is already in memory.
func (r *Receiver) Receive(ctx context.Context, header http.Header, body []byte) Answer {
	if !hmac.Equal([]byte(header.Get("X-Hub-Signature-256")), []byte(Signature(r.secret, body))) {
		// Anyone can send this, so the log takes nothing from it.
		r.log.WarnContext(ctx, "refused a webhook with a missing or wrong signature")
		return unsigned
	}
	event := header.Get("X-GitHub-Event")
	if event == "" {
		return unnamed
	}
	// A request made by hand has no GUID, and repeats no other.
	delivery := cmp.Or(header.Get("X-GitHub-Delivery"), rand.Text())
	log := r.log.With("event", event, "delivery", delivery)

	jobs, err := bot.JobsFor(event, delivery, body)
	if err != nil {
		log.WarnContext(ctx, "refused a malformed webhook", "error", err)
		return Answer{http.StatusBadRequest, err.Error()}
	}
	if len(jobs) == 0 {
		log.DebugContext(ctx, "ignored a webhook")
		return ignored
	}
	if err := r.queue.Add(ctx, delivery, jobs); err != nil {
		log.ErrorContext(ctx, "could not store a webhook", "error", err)
		return notStored
	}
	log.InfoContext(ctx, "queued a webhook", "jobs", len(jobs))
	return queued
}

// Signature is the X-Hub-Signature-256 header of a body.
func Signature(secret, body []byte) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}
