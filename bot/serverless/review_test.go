package serverless

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"steadyplan/bot"
	"steadyplan/bot/attempt"
	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

// stack is the worker with a real bot, a fake GitHub, and a pull request that waits for its plan.
type stack struct {
	*outbox
	t      *testing.T
	github *fakegithub.Server
	pull   *fakegithub.Pull
	worker worker
	// passed has the deduplication IDs that the FIFO queue has seen.
	passed map[string]bool
}

func newStack(t *testing.T) *stack {
	q, o := newQueues()
	github := bottest.GitHubWith(t, fakegithub.Options{Now: q.now})
	reviewer, err := bot.New(bot.Options{AppID: github.App().ID, PrivateKey: github.App().PrivateKey, APIURL: github.APIURL, Now: q.now, Shared: true})
	if err != nil {
		t.Fatal(err)
	}
	repo := github.NewRepo("acme/infra", fakegithub.Files{"main.tf": "locals {}\n"})
	pull := repo.OpenPull(fakegithub.PullOptions{Files: fakegithub.Files{"more.tf": "locals {}\n"}})
	return &stack{outbox: o, t: t, github: github, pull: pull, worker: worker{reviewer, q, quiet}, passed: map[string]bool{}}
}

// take removes the messages of a queue, without those that the FIFO queue drops.
func (s *stack) take(queue string) (records []events.SQSMessage) {
	for _, sent := range slices.Clone(s.sent) {
		if *sent.QueueUrl != queue {
			continue
		}
		s.sent = slices.Delete(s.sent, slices.Index(s.sent, sent), slices.Index(s.sent, sent)+1)
		if id := sent.MessageDeduplicationId; id != nil {
			if s.passed[*id] {
				continue
			}
			s.passed[*id] = true
		}
		records = append(records, events.SQSMessage{Body: *sent.MessageBody})
	}
	return records
}

// work queues GitHub's events, and gives the worker each job as its nth receive. It returns how many there were.
func (s *stack) work(receive int) int {
	for _, event := range s.github.TakeEvents() {
		jobs, err := bot.JobsFor(event.Name, event.GUID, event.Body)
		if err != nil || s.worker.queues.Add(s.t.Context(), event.GUID, jobs) != nil {
			s.t.Fatalf("%s was not queued: %v", event.Name, err)
		}
	}
	records := s.take("jobs")
	for _, record := range records {
		record.Attributes = map[string]string{"ApproximateReceiveCount": strconv.Itoa(receive)}
		if err := s.worker.settle(s.t.Context(), record); err != nil {
			s.t.Fatal(err)
		}
	}
	return len(records)
}

func (s *stack) pass(d time.Duration) {
	s.now = s.now.Add(d)
	if _, err := (timer{s.worker.queues, quiet}).handle(s.t.Context(), events.SQSEvent{Records: s.take("delays")}); err != nil {
		s.t.Fatal(err)
	}
}

func TestOneChainOfLooksEndsAWait(t *testing.T) {
	s := newStack(t)
	for i := range 10 {
		s.pull.StartRun(fakegithub.RunOptions{Workflow: fmt.Sprintf(".github/workflows/%d.yml", i)})
		s.work(1)
	}
	for range 12 {
		s.pass(5*time.Minute + time.Second)
		if looks := s.work(1); looks != 1 {
			t.Fatalf("%d looks in five minutes, want 1", looks)
		}
	}
	if check := s.pull.Check(); check.Conclusion != "timed_out" || len(s.sent) > 0 {
		t.Errorf("the check is %s %s, and %d messages are left", check.Status, check.Conclusion, len(s.sent))
	}
}

func TestLookThatRanEarlyIsNotDroppedAsItsOwnCopy(t *testing.T) {
	look := review
	look.Due = 1800000000
	first := message{ID: message{ID: "event", Job: review}.followUpID(0, look), Job: look}
	if again := first.followUpID(0, look); again == first.ID {
		t.Error("the FIFO queue would end the chain")
	}
}

func TestWorkerThatKeepsDyingConcludesItsCheck(t *testing.T) {
	s := newStack(t)
	if s.work(attempt.MostDeaths); s.pull.Check().Status != "in_progress" {
		t.Fatalf("the review was not tried again: %+v", s.pull.Check())
	}
	s.pull.StartRun(fakegithub.RunOptions{})
	jobs := s.work(attempt.MostDeaths + 1)
	if check := s.pull.Check(); check.Conclusion != "failure" || !strings.Contains(check.Summary, "died") {
		t.Errorf("the check is %s %s: %s", check.Status, check.Conclusion, check.Summary)
	}
	if buried := len(s.take("dead")); buried != jobs {
		t.Errorf("%d of %d jobs raise the alarm", buried, jobs)
	}
}
