package bot_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"steadyplan/bot"
	"steadyplan/checks/config"
	"steadyplan/checks/rule"
	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

type files = fakegithub.Files

// world is a fake GitHub, a bot, a clock that moves only when told, and the least queue that can drive them.
type world struct {
	*fakegithub.Server
	t         testing.TB
	bot       *bot.Bot
	rules     []*rule.Rule
	transport http.RoundTripper
	absent    fields
	memory    int64
	// shared is the bot's option, and sleeps lets its pauses move the clock.
	shared, sleeps bool
	nanos          atomic.Int64
	queue          []queued
}

type queued struct {
	job     bot.Job
	due     time.Time
	later   bool
	attempt int
}

const lastAttempt = 4

func newWorld(t testing.TB) *world { return newWorldWith(t, fakegithub.Options{}) }

func newWorldWith(t testing.TB, options fakegithub.Options) *world {
	w := &world{t: t}
	w.nanos.Store(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC).UnixNano())
	options.Now = w.now
	w.Server = bottest.GitHubWith(t, options)
	w.restart()
	return w
}

func (w *world) now() time.Time { return time.Unix(0, w.nanos.Load()) }

// restart replaces the bot with one that remembers nothing.
func (w *world) restart() {
	var err error
	w.bot, err = bot.New(bot.Options{
		AppID: w.App().ID, PrivateKey: w.App().PrivateKey, APIURL: w.APIURL, Now: w.now, Rules: w.rules, Transport: w.transport,
		Shared: w.shared, MemoryBytes: w.memory,
		Sleep: func(_ context.Context, pause time.Duration) error {
			if w.sleeps {
				w.nanos.Add(int64(pause))
			}
			return nil
		},
	})
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) deliver(events ...fakegithub.Event) {
	for _, event := range events {
		jobs, err := bot.JobsFor(event.Name, event.GUID, w.absent.strip(event.Body))
		if err != nil {
			w.t.Fatal(err)
		}
		for _, job := range jobs {
			w.enqueue(job, 0)
		}
	}
}

func (w *world) enqueue(job bot.Job, delay time.Duration) {
	twin := func(q queued) bool { return q.job.MergeKey() == job.MergeKey() && q.later == (delay > 0) }
	if job.MergeKey() != "" && slices.ContainsFunc(w.queue, twin) {
		return
	}
	var stored bot.Job
	if data, err := json.Marshal(job); err != nil || json.Unmarshal(data, &stored) != nil {
		w.t.Fatalf("the job %+v does not survive JSON", job)
	}
	w.queue = append(w.queue, queued{job: stored, due: w.now().Add(delay), later: delay > 0, attempt: 1})
}

// settle delivers events and does jobs until none is due.
func (w *world) settle() {
	w.t.Helper()
	for range 10_000 {
		w.deliver(w.TakeEvents()...)
		at := slices.IndexFunc(w.queue, func(q queued) bool { return !q.due.After(w.now()) })
		if at < 0 {
			return
		}
		next := w.queue[at]
		w.queue = slices.Delete(w.queue, at, at+1)
		followUps, err := w.bot.Handle(context.Background(), next.job, next.attempt == lastAttempt)
		for _, followUp := range followUps {
			w.enqueue(followUp.Job, followUp.Delay)
		}
		if limit, ok := errors.AsType[*bot.WaitError](err); ok {
			next.due = w.now().Add(limit.Wait)
			w.queue = append(w.queue, next)
		} else if err != nil {
			if w.t.Logf("attempt %d: %v", next.attempt, err); next.attempt < lastAttempt {
				next.attempt++
				w.queue = append(w.queue, next)
			}
		}
	}
	w.t.Fatal("the jobs never end")
}

// pass lets time go by.
func (w *world) pass(d time.Duration) {
	w.t.Helper()
	w.settle()
	w.nanos.Add(int64(d))
	w.settle()
}

type checked interface{ Check() fakegithub.CheckRun }

// expect settles, then demands a conclusion (or in_progress) and some words in the check's summary.
func (w *world) expect(subject checked, state string, words ...string) fakegithub.CheckRun {
	w.t.Helper()
	w.settle()
	check := subject.Check()
	if check.Conclusion != state && check.Status != state {
		w.t.Fatalf("the check is %q %q, want %s\n%s", check.Status, check.Conclusion, state, check.Summary)
	}
	w.contains(check.Summary, words...)
	return check
}

func (w *world) contains(text string, words ...string) {
	w.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			w.t.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

func (w *world) count(what string, got, want int) {
	w.t.Helper()
	if got != want {
		w.t.Fatalf("%d %s, want %d", got, what, want)
	}
}

// answer settles, and demands some words in the App's newest comment.
func (w *world) answer(pull *fakegithub.Pull, words ...string) fakegithub.Comment {
	w.t.Helper()
	w.settle()
	comments := pull.AppComments()
	if len(comments) == 0 {
		w.t.Fatal("the App has not commented")
	}
	w.contains(comments[len(comments)-1].Body, words...)
	return comments[len(comments)-1]
}

func (w *world) writes() int {
	count := 0
	for _, call := range w.Calls() {
		if strings.Contains(call.Op, "/create") && !strings.HasPrefix(call.Op, "apps/") || strings.Contains(call.Op, "/update") {
			count++
		}
	}
	return count
}

var shownID = regexp.MustCompile(`\b[0-9a-f]{16}\b`)

// findingID reads the first finding's ID as a person would.
func (w *world) findingID(pull *fakegithub.Pull) string {
	w.t.Helper()
	return shownID.FindString(w.expect(pull, "failure").Summary)
}

// buckets maps each block's label to the name of its bucket.
type buckets map[string]string

func (b buckets) hcl() string {
	var blocks []string
	for _, label := range slices.Sorted(maps.Keys(b)) {
		blocks = append(blocks, fmt.Sprintf("resource \"google_storage_bucket\" %q {\n  name     = %q\n  location = \"EU\"\n}\n", label, b[label]))
	}
	return strings.Join(blocks, "\n")
}

// planOf returns the artifact of a plan that takes the buckets from one state to the other.
func planOf(before, after buckets) files {
	type object = map[string]any
	changes, configured := []object{}, []object{}
	bucket := func(name string) any {
		if name == "" {
			return nil
		}
		return object{"name": name, "location": "EU", "project": "shop"}
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, label := range slices.Sorted(maps.Keys(all)) {
		resource := object{
			"address": "google_storage_bucket." + label, "mode": "managed", "type": "google_storage_bucket", "name": label,
			"provider_name": "registry.terraform.io/hashicorp/google",
		}
		change := object{"before": bucket(before[label]), "after": bucket(after[label]), "after_unknown": object{}}
		if after[label] != "" {
			configured = append(configured, maps.Clone(resource))
		}
		switch {
		case before[label] == after[label]:
			change["actions"] = []string{"no-op"}
		case before[label] == "":
			change["actions"] = []string{"create"}
		case after[label] == "":
			change["actions"], resource["action_reason"] = []string{"delete"}, "delete_because_no_resource_config"
		default:
			change["actions"], resource["action_reason"] = []string{"delete", "create"}, "replace_because_cannot_update"
			change["replace_paths"] = [][]string{{"name"}}
		}
		resource["change"] = change
		changes = append(changes, resource)
	}
	data, _ := json.Marshal(object{
		"format_version": "1.2", "terraform_version": "1.9.0", "timestamp": "2026-03-01T11:45:00Z", "planned_values": object{},
		"complete": true, "resource_changes": changes, "configuration": object{"root_module": object{"resources": configured}},
	})
	return files{"plan.json": string(data)}
}

var (
	original = buckets{"logs": "shop-logs"}
	grown    = buckets{"logs": "shop-logs", "media": "shop-media"}
	renamed  = buckets{"audit": "shop-logs"}
	replaced = buckets{"logs": "shop-archive"}
)

// repo has two roots that are alike, and the config if one is given.
func (w *world) repo(settings string) *fakegithub.Repo {
	start := files{"README.md": "# Shop\n", "envs/prod/main.tf": original.hcl(), "envs/dev/main.tf": original.hcl()}
	if settings != "" {
		start[config.Path] = settings
	}
	return w.NewRepo("example/shop", start)
}

func prod(b buckets) files { return files{"envs/prod/main.tf": b.hcl()} }

func both(b buckets) files { return files{"envs/prod/main.tf": b.hcl(), "envs/dev/main.tf": b.hcl()} }

func (w *world) open(settings string, change files) *fakegithub.Pull {
	return w.repo(settings).OpenPull(fakegithub.PullOptions{Files: change})
}

type runner interface {
	StartRun(fakegithub.RunOptions) *fakegithub.Run
}

// planProd runs the plan workflow to success, for envs/prod alone.
func planProd(on runner, after buckets) *fakegithub.Run {
	run := on.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-envs-prod", planOf(original, after))
	run.Complete("success")
	return run
}

// planned opens a pull request that changes envs/prod, and plans it.
func (w *world) planned(after buckets) *fakegithub.Pull {
	pull := w.open("", prod(after))
	planProd(pull, after)
	return pull
}

var lint = fakegithub.RunOptions{Workflow: ".github/workflows/lint.yml"}
