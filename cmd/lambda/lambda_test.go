//go:build unix

package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
	"steadyplan/internal/proctest"
)

var bootstrap = proctest.Binary{Package: "steadyplan/cmd/lambda"}

func TestMain(m *testing.M) {
	defer bootstrap.Remove()
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDeployment(t *testing.T) {
	if testing.Short() {
		t.Skip("runs osls and the Lambda emulator")
	}
	stack := packaged(t)
	t.Run("functions", stack.checkFunctions)
	t.Run("queues", stack.checkQueues)
	t.Run("roles", stack.checkRoles)
	t.Run("review", stack.checkReview)
}

func (stack template) checkReview(t *testing.T) {
	github := bottest.GitHub(t)
	c := deploy(t, stack, github)
	deliverTwice := func() {
		for _, event := range github.TakeEvents() {
			if first, second := c.deliver(event), c.deliver(event); first != http.StatusAccepted || second != first {
				t.Fatalf("%s got %d and %d", event.Name, first, second)
			}
		}
	}
	if status := c.deliver(fakegithub.Event{Name: "ping", Body: []byte("{}")}); status != http.StatusUnauthorized {
		t.Errorf("an unsigned webhook got %d", status)
	}

	// While the plan runs, the check waits, and the end of its wait is in the delays queue.
	recorded := bottest.Case(t, "churn/rename-with-secrets")
	pull := github.OpenCase("acme/infra", recorded, fakegithub.PullOptions{})
	run := pull.StartRun(fakegithub.RunOptions{})
	deliverTwice()
	c.runUntil("the check starts", func() bool { return pull.Check().Status == "in_progress" })
	if c.count("Delays", types.QueueAttributeNameApproximateNumberOfMessagesDelayed) == 0 {
		t.Error("nothing will end the wait")
	}

	// The review meets a rate limit, and has to come back by way of the timer.
	run.Upload("tfplan", recorded.Plan)
	run.Complete("success")
	github.Inject(fakegithub.SecondaryLimit("issues/create-comment", http.StatusTooManyRequests, time.Second))
	deliverTwice()
	c.runUntil("the review is posted", func() bool { return pull.Check().Completed() && len(pull.AppComments()) > 0 })
	if !strings.Contains(c.functions["TimerLambdaFunction"].Output(), "REPORT RequestId") {
		t.Error("the timer never ran")
	}

	checks := len(pull.CheckRuns())
	pull.Comment(fakegithub.Author, "/recheck")
	deliverTwice()
	c.runUntil("a new check run appears", func() bool { return len(pull.CheckRuns()) > checks })

	comments := pull.AppComments()
	if len(pull.CheckRuns()) != checks+1 || pull.Check().Conclusion != "failure" || len(pull.Suggestions()) != 2 ||
		len(comments) != 1 || !strings.Contains(comments[0].Body, "missing-move") {
		t.Errorf("want one more failed check run, 2 suggestions and one comment; got %+v, %d and %+v", pull.CheckRuns(), len(pull.Suggestions()), comments)
	}
	if dead := c.count("DeadJobs", types.QueueAttributeNameApproximateNumberOfMessages); dead > 0 {
		t.Errorf("got %d dead letters", dead)
	}
	for name, function := range c.functions {
		if log := function.Output(); strings.Contains(log, "canary-") || strings.Contains(log, github.App().WebhookSecret) {
			t.Errorf("the log of %s holds a secret", name)
		}
	}
}
