// Package server runs the bot as one process: its routes, its queue and its workers.
//
// It is part of the steadyplan program and is no public API.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"steadyplan/bot"
	"steadyplan/bot/queue"
	"steadyplan/bot/webhook"
)

// DefaultWorkers is how many jobs run at once unless Options say otherwise.
const DefaultWorkers = 8

// A shutdown ends within the ten seconds that Docker allows.
const (
	requestGrace  = 2 * time.Second
	jobGrace      = 5 * time.Second
	shutdownLimit = 9 * time.Second
)

// Options configure the server. It logs to Bot.Logger, or nowhere.
type Options struct {
	Bot           bot.Options
	WebhookSecret string
	// DataDir holds the queue. It is created if need be.
	DataDir string
	Workers int
}

// Run serves on the listener until ctx ends, then shuts down gracefully and returns nil. It closes the listener.
// Requests may be sent at once: they wait until the server is ready.
func Run(ctx context.Context, listener net.Listener, options Options) error {
	defer listener.Close()
	log := cmp.Or(options.Bot.Logger, slog.New(slog.DiscardHandler))
	metrics := newMetrics()
	options.Bot.Logger, options.Bot.Transport = log, metrics.countRequests(options.Bot.Transport)

	reviewer, err := bot.New(options.Bot)
	if err != nil {
		return err
	}
	jobs, err := queue.Open(ctx, queue.Options{
		Dir: options.DataDir, Handler: reviewer, Workers: cmp.Or(options.Workers, DefaultWorkers),
		Grace: jobGrace, Logger: log, Observe: metrics.observeAttempt,
	})
	if err != nil {
		return err
	}
	missed := &catchUp{reviewer: reviewer, jobs: jobs, log: log, refusals: make(chan struct{}, 1)}
	receiver, err := webhook.New(options.WebhookSecret, missed, log)
	if err != nil {
		return errors.Join(err, jobs.Close(ctx))
	}

	routes := http.NewServeMux()
	routes.Handle("POST /webhook", metrics.timeWebhooks(receiver))
	routes.Handle("GET /healthz", health(jobs, log))
	routes.Handle("GET /metrics", metrics.handler(jobs))
	server := &http.Server{
		Handler:           routes,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}

	log.InfoContext(ctx, "listening", "address", listener.Addr().String())
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("serve: %w", err)
		}
		return nil
	})
	group.Go(func() error {
		missed.run(ctx)
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		return shutDown(server, jobs, log)
	})
	return group.Wait()
}

// shutDown stops the routes first, so that every webhook that was answered is in the queue when that closes.
func shutDown(server *http.Server, jobs *queue.Queue, log *slog.Logger) error {
	log.Info("shutting down")
	ctx, cancel := context.WithTimeout(context.Background(), shutdownLimit)
	defer cancel()

	requests, cancelRequests := context.WithTimeout(ctx, requestGrace)
	defer cancelRequests()
	if server.Shutdown(requests) != nil {
		_ = server.Close()
	}
	if err := jobs.Close(ctx); errors.Is(err, context.DeadlineExceeded) {
		log.Warn("a job did not stop in time; it will run again at the next start")
	} else if err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}

// health asks only the queue: restarting the server would not mend GitHub.
func health(jobs *queue.Queue, log *slog.Logger) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
		defer cancel()
		if err := jobs.Check(ctx); err != nil {
			log.ErrorContext(ctx, "the queue cannot store jobs", "error", err)
			http.Error(w, "the queue cannot store jobs; the log says why", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	}
}
