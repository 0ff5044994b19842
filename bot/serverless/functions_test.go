package serverless

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/google/go-cmp/cmp"

	"steadyplan/bot"
	"steadyplan/bot/attempt"
	"steadyplan/bot/webhook"
)

var (
	quiet  = slog.New(slog.DiscardHandler)
	review = bot.Job{Version: 1, Kind: bot.Review, Installation: 1, RepositoryID: 2, Owner: "acme", Repository: "infra", Pull: 7}
)

// outbox stands in for SQS, and keeps the time.
type outbox struct {
	sent []*sqs.SendMessageInput
	err  error
	now  time.Time
}

func (o *outbox) SendMessage(_ context.Context, input *sqs.SendMessageInput, _ ...func(*sqs.Options)) (*sqs.SendMessageOutput, error) {
	o.sent = append(o.sent, input)
	return nil, o.err
}

func newQueues() (*queues, *outbox) {
	o := &outbox{now: time.Now()}
	return &queues{sqs: o, now: func() time.Time { return o.now }, jobs: "jobs", delays: "delays", deadLetters: "dead"}, o
}

// deliver hands over the latest message, once its delay has passed.
func (o *outbox) deliver() events.SQSEvent {
	latest := o.sent[len(o.sent)-1]
	o.now = o.now.Add(time.Duration(latest.DelaySeconds) * time.Second)
	return events.SQSEvent{Records: []events.SQSMessage{{MessageId: "id", Body: *latest.MessageBody}}}
}

// pump gives each message to its queue's function, until one causes no other or is buried.
func (o *outbox) pump(t *testing.T, q *queues, job bot.Job, h handler) {
	t.Helper()
	if err := q.Add(t.Context(), "guid", []bot.Job{job}); err != nil {
		t.Fatal(err)
	}
	functions := map[string]func(context.Context, events.SQSEvent) (events.SQSEventResponse, error){
		"jobs": worker{h, q, quiet}.handle, "delays": timer{q, quiet}.handle,
	}
	ids := map[string]bool{}
	for i := 0; i < len(o.sent) && *o.sent[i].QueueUrl != "dead"; i++ {
		if id := o.sent[i].MessageDeduplicationId; id != nil {
			if ids[*id] || o.sent[i].DelaySeconds != 0 || *o.sent[i].MessageGroupId != "2" {
				t.Fatalf("a FIFO queue would drop, refuse or misplace message %d: %s", i, *o.sent[i].MessageBody)
			}
			ids[*id] = true
		}
		if got, err := functions[*o.sent[i].QueueUrl](t.Context(), o.deliver()); err != nil || len(got.BatchItemFailures) > 0 || i > 100 {
			t.Fatalf("message %d: %v, %v", i, got, err)
		}
	}
}

type handler func(job bot.Job, last bool) ([]bot.FollowUp, error)

func (h handler) Handle(_ context.Context, job bot.Job, last bool) ([]bot.FollowUp, error) {
	return h(job, last)
}

func TestLongWaitsChain(t *testing.T) {
	const wait = 40*time.Minute + 500*time.Millisecond
	for name, first := range map[string]handler{
		"deadline":   func(job bot.Job, _ bool) ([]bot.FollowUp, error) { return []bot.FollowUp{{Job: job, Delay: wait}}, nil },
		"rate limit": func(bot.Job, bool) ([]bot.FollowUp, error) { return nil, &bot.WaitError{Wait: wait} },
	} {
		t.Run(name, func(t *testing.T) {
			q, o := newQueues()
			runs := 0
			o.pump(t, q, review, func(job bot.Job, last bool) ([]bot.FollowUp, error) {
				if runs++; runs == 1 {
					return first(job, last)
				}
				return nil, nil
			})
			var delays []int32
			for _, sent := range o.sent {
				delays = append(delays, sent.DelaySeconds)
			}
			if want := []int32{0, 900, 900, 601, 0}; !slices.Equal(delays, want) || runs != 2 {
				t.Errorf("got delays %v and %d runs, want %v and 2", delays, runs, want)
			}
		})
	}
}

func TestFailingJobEndsAsADeadLetter(t *testing.T) {
	q, o := newQueues()
	click := review
	click.Kind = bot.ApplyFixes
	var flags []bool
	o.pump(t, q, click, func(_ bot.Job, last bool) ([]bot.FollowUp, error) {
		flags = append(flags, last)
		return nil, errors.New("502")
	})
	if got := *o.sent[len(o.sent)-1].QueueUrl; got != "dead" || len(flags) != attempt.Last || slices.Index(flags, true) != attempt.Last-1 {
		t.Errorf("ended in %s after attempts flagged %v", got, flags)
	}
}

func TestAttemptsThatDiedCount(t *testing.T) {
	q, _ := newQueues()
	var flagged bool
	_, err := worker{handler(func(_ bot.Job, last bool) ([]bot.FollowUp, error) {
		flagged = last
		return nil, nil
	}), q, quiet}.handle(t.Context(), events.SQSEvent{Records: []events.SQSMessage{
		{Body: `{"id": "a", "job": {"kind": "review"}, "failures": 4}`, Attributes: map[string]string{"ApproximateReceiveCount": "2"}},
	}})
	if err != nil || !flagged {
		t.Errorf("last=%t, %v", flagged, err)
	}
}

func TestPartialBatchFailures(t *testing.T) {
	const good = `{"id": "a", "job": {"kind": "review"}}`
	batch := events.SQSEvent{Records: []events.SQSMessage{{MessageId: "1", Body: good}, {MessageId: "2", Body: "{}"}, {MessageId: "3", Body: good}}}
	q, o := newQueues()
	w := worker{handler(func(bot.Job, bool) ([]bot.FollowUp, error) { return []bot.FollowUp{{Job: review}}, nil }), q, quiet}
	want := func(function func(context.Context, events.SQSEvent) (events.SQSEventResponse, error), ids ...string) {
		t.Helper()
		response, err := function(t.Context(), batch)
		var got []string
		for _, failure := range response.BatchItemFailures {
			got = append(got, failure.ItemIdentifier)
		}
		if err != nil || !slices.Equal(got, ids) {
			t.Errorf("got %v, %v; want %v", got, err, ids)
		}
	}
	want(w.handle, "2", "3")
	want(timer{q, quiet}.handle, "2")
	o.err = errors.New("SQS is down")
	want(w.handle, "1", "2", "3")
	want(timer{q, quiet}.handle, "1", "2", "3")
}

func TestFunctionURL(t *testing.T) {
	const body = `{"action": "opened", "number": 7, "installation": {"id": 1}, "repository": {"id": 2, "full_name": "acme/infra"}}`
	q, o := newQueues()
	receiver, err := webhook.New("secret", q, quiet)
	if err != nil {
		t.Fatal(err)
	}
	want := func(status int, method, sent string, encoded bool) {
		t.Helper()
		request := events.LambdaFunctionURLRequest{Body: sent, IsBase64Encoded: encoded, Headers: map[string]string{
			"x-github-event": "pull_request", "x-github-delivery": "guid", "x-hub-signature-256": webhook.Signature([]byte("secret"), []byte(body)),
		}}
		request.RequestContext.HTTP.Method = method
		if got, err := (functionURL{receiver}).handle(t.Context(), request); err != nil || got.StatusCode != status {
			t.Errorf("got %+v, %v; want %d", got, err, status)
		}
	}
	want(202, "POST", body, false)
	want(202, "POST", base64.StdEncoding.EncodeToString([]byte(body)), true)
	want(401, "POST", body+" ", false)
	want(400, "POST", body, true)
	want(405, "GET", "", false)
	if len(o.sent) != 2 || *o.sent[0].MessageDeduplicationId != *o.sent[1].MessageDeduplicationId {
		t.Errorf("a delivery and its copy became %d messages, want 2 with one deduplication ID", len(o.sent))
	}
	o.err = errors.New("SQS is down")
	want(503, "POST", body, false)
}

func TestEncodingIsPinned(t *testing.T) {
	const text = `{"id":"a","job":{"version":1,"kind":"review","installation":1,"repository_id":2,"owner":"acme","repository":"infra","pull":7},` +
		`"failures":3,"since":"2027-01-15T08:00:00Z","not_before":"2027-01-15T09:00:00Z"}`
	since := time.Unix(1800000000, 0).UTC()
	want := message{ID: "a", Job: review, Failures: 3, Since: since, NotBefore: since.Add(time.Hour)}
	if got, err := decode(text); err != nil || !cmp.Equal(got, want) {
		t.Errorf("read %+v, %v", got, err)
	}
	if got, err := json.Marshal(want); err != nil || string(got) != text {
		t.Errorf("wrote %s, %v", got, err)
	}
}
