// Package demo takes three recorded pull requests through the real server, with a fake GitHub on loopback, and shows
// what was posted. It is part of the steadyplan program and is no public API.
package demo

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"steadyplan/bot"
	"steadyplan/bot/server"
	"steadyplan/internal/fakegithub"
)

//go:embed cases
var cases embed.FS

// patience only ends a demo that has hung.
const patience = 2 * time.Minute

// scene is a pull request, and what must be posted on it.
type scene struct {
	recording   string
	repo        string
	branch      string
	title       string
	rule        string
	suggestsFix bool
}

var scenes = []scene{
	{"churn/rename-resource", "example/registry", "rename", "Give the image repository a clearer name", "missing-move", true},
	{"churn/count-shift-in-one-hunk", "example/orders", "retire-topic", "Retire the order-placed topic", "index-shift", true},
	{"permissions/seed-iap-bastion", "example/bastion", "bandwidth", "Set the bastion's bandwidth tier", "grant-lost", false},
}

// Pull is a pull request as the fake GitHub has it after the review.
type Pull struct {
	Repo, Branch, Title string
	Number              int
	Author, Bot         string
	Diff                []fakegithub.FileDiff
	Check               fakegithub.CheckRun
	Comments            []fakegithub.Comment
	Inline              []fakegithub.ReviewComment
}

// Run returns the reviewed pull requests. It fails unless each got the check, comment and suggestion that it should.
func Run(ctx context.Context) ([]Pull, error) {
	github, err := fakegithub.Start(fakegithub.Options{})
	if err != nil {
		return nil, err
	}
	defer github.Close()
	return run(ctx, github, scenes)
}

func run(ctx context.Context, github *fakegithub.Server, scenes []scene) ([]Pull, error) {
	var opened []*fakegithub.Pull
	for _, scene := range scenes {
		pull, err := scene.open(github)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", scene.recording, err)
		}
		opened = append(opened, pull)
	}

	var log bytes.Buffer
	problems := []error{review(ctx, github, &log)}
	if ctx.Err() != nil {
		return nil, errors.New("the demo was interrupted")
	}
	var pulls []Pull
	for i, p := range opened {
		pull := Pull{
			Repo: p.Repo.FullName(), Branch: p.Branch, Title: p.Title, Number: p.Number, Author: p.Author, Bot: github.App().Slug,
			Diff: p.Diff(), Check: p.Check(), Comments: p.AppComments(), Inline: p.ReviewComments(),
		}
		pulls, problems = append(pulls, pull), append(problems, scenes[i].verify(pull))
	}
	for _, violation := range github.Violations() {
		problems = append(problems, errors.New(violation))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, fmt.Errorf("the demo did not go as it should:\n%w\n%s", err, &log)
	}
	return pulls, nil
}

// open opens the pull request and has its workflow upload the plan.
func (s scene) open(github *fakegithub.Server) (*fakegithub.Pull, error) {
	folder, err := fs.Sub(cases, "cases/"+s.recording)
	if err != nil {
		return nil, err
	}
	recorded, err := fakegithub.ReadCase(folder)
	if err != nil {
		return nil, err
	}
	pull := github.OpenCase(s.repo, recorded, fakegithub.PullOptions{Title: s.title, Branch: s.branch})
	pull.Plan(recorded.Plan)
	return pull, nil
}

func (s scene) verify(pull Pull) error {
	switch {
	case pull.Check.Conclusion != "failure":
		return fmt.Errorf("%s: no failing check", s.repo)
	case len(pull.Comments) != 1 || !strings.Contains(pull.Comments[0].Body, s.rule):
		return fmt.Errorf("%s: not exactly one comment that reports %s", s.repo, s.rule)
	case !strings.Contains(pull.Comments[0].Body, "| Destroyed |"):
		return fmt.Errorf("%s: the comment does not list what is destroyed", s.repo)
	case s.suggestsFix && !slices.ContainsFunc(pull.Inline, suggests):
		return fmt.Errorf("%s: no inline suggestion", s.repo)
	}
	return nil
}

// review runs the server for as long as GitHub has events for it. It writes the server's warnings to log.
func review(ctx context.Context, github *fakegithub.Server, log io.Writer) error {
	dataDir, err := os.MkdirTemp("", "steadyplan-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dataDir)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address, app := "http://"+listener.Addr().String(), github.App()
	github.SetWebhookURL(address + "/webhook")

	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return server.Run(ctx, listener, server.Options{
			Bot: bot.Options{
				AppID: app.ID, PrivateKey: app.PrivateKey, APIURL: github.APIURL,
				Logger: slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelWarn})),
			},
			WebhookSecret: app.WebhookSecret,
			DataDir:       dataDir,
		})
	})
	group.Go(func() error {
		defer stop()
		return deliverAll(ctx, github, address)
	})
	return group.Wait()
}

// deliverAll goes on until the server's own writes cause no more events.
func deliverAll(ctx context.Context, github *fakegithub.Server, address string) error {
	for {
		if err := awaitIdle(ctx, address); err != nil {
			return fmt.Errorf("wait for the server: %w", err)
		}
		events := github.TakeEvents()
		if len(events) == 0 {
			return nil
		}
		for _, event := range events {
			if err := github.Deliver(event); err != nil {
				return err
			}
		}
	}
}

func awaitIdle(ctx context.Context, address string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/metrics", nil)
	if err != nil {
		return err
	}
	for ; ; time.Sleep(20 * time.Millisecond) {
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return err
		}
		metrics, err := io.ReadAll(resp.Body)
		resp.Body.Close()
		none := func(state string) bool {
			return bytes.Contains(metrics, fmt.Appendf(nil, "steadyplan_jobs{state=%q} 0\n", state))
		}
		if err != nil || none("ready") && none("running") {
			return err
		}
	}
}
