package serverless

import (
	"context"
	"encoding/base64"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/aws/aws-lambda-go/events"

	"steadyplan/bot/attempt"
	"steadyplan/bot/webhook"
)

// functionURL adapts the receiver to a Lambda function URL.
type functionURL struct{ receiver *webhook.Receiver }

func (f functionURL) handle(ctx context.Context, request events.LambdaFunctionURLRequest) (events.LambdaFunctionURLResponse, error) {
	answer := f.answer(ctx, request)
	return events.LambdaFunctionURLResponse{
		StatusCode: answer.Status,
		Headers:    map[string]string{"Content-Type": "text/plain; charset=utf-8"},
		Body:       answer.Text + "\n",
	}, nil
}

func (f functionURL) answer(ctx context.Context, request events.LambdaFunctionURLRequest) webhook.Answer {
	if request.RequestContext.HTTP.Method != http.MethodPost {
		return webhook.Answer{Status: http.StatusMethodNotAllowed, Text: "this is steadyplan's webhook; it takes POST"}
	}
	body := []byte(request.Body)
	if request.IsBase64Encoded {
		var err error
		if body, err = base64.StdEncoding.DecodeString(request.Body); err != nil {
			return webhook.Answer{Status: http.StatusBadRequest, Text: "the body is not base64"}
		}
	}
	header := http.Header{}
	for name, value := range request.Headers {
		header.Set(name, value)
	}
	return f.receiver.Receive(ctx, header, body)
}

// worker does the jobs of the FIFO queue.
type worker struct {
	handler attempt.Handler
	queues  *queues
	log     *slog.Logger
}

// handle stops at the first message that it cannot settle and hands back the rest, which keeps their order.
func (w worker) handle(ctx context.Context, batch events.SQSEvent) (events.SQSEventResponse, error) {
	for i, record := range batch.Records {
		if err := w.settle(ctx, record); err != nil {
			w.log.ErrorContext(ctx, "leaving a message to SQS", "message", record.MessageId, "error", err)
			return failed(batch.Records[i:]), nil
		}
	}
	return failed(nil), nil
}

// settle makes an attempt and sends on what follows from it. A retry is a new, delayed message: left in the FIFO
// queue, one failing pull request would hold up its whole repository.
func (w worker) settle(ctx context.Context, record events.SQSMessage) error {
	m, err := decode(record.Body)
	if err != nil {
		return err
	}
	// Any other failure makes a new message, so a message comes again only when its attempt never ended.
	receives, _ := strconv.Atoi(record.Attributes["ApproximateReceiveCount"])
	deaths := max(receives-1, 0)
	number := m.Failures + deaths + 1

	result := attempt.Attempt{Job: m.Job, Number: number, Deaths: deaths, Since: m.Since}.Run(ctx, w.handler, w.log)
	switch result.Outcome {
	case attempt.Done:
		for i, next := range result.FollowUps {
			due := w.queues.now().Add(next.Delay)
			if err := w.queues.send(ctx, message{ID: m.followUpID(i, next.Job), Job: next.Job, Since: due, NotBefore: due}); err != nil {
				return err
			}
		}
		return nil
	case attempt.GiveUp:
		return w.queues.bury(ctx, message{ID: deriveID(m.ID, -1), Job: m.Job, Since: m.Since})
	case attempt.Retry:
		m.Failures = number
	}
	m.ID, m.NotBefore = deriveID(m.ID, -1), w.queues.now().Add(result.Delay)
	return w.queues.send(ctx, m)
}

// timer takes messages from the delays queue, and sends each on to the jobs queue, or round again if it is not yet due.
type timer struct {
	queues *queues
	log    *slog.Logger
}

func (t timer) handle(ctx context.Context, batch events.SQSEvent) (events.SQSEventResponse, error) {
	var left []events.SQSMessage
	for _, record := range batch.Records {
		m, err := decode(record.Body)
		if err == nil {
			err = t.queues.send(ctx, m)
		}
		if err != nil {
			t.log.ErrorContext(ctx, "leaving a message to SQS", "message", record.MessageId, "error", err)
			left = append(left, record)
		}
	}
	return failed(left), nil
}

func failed(records []events.SQSMessage) events.SQSEventResponse {
	failures := make([]events.SQSBatchItemFailure, len(records))
	for i, record := range records {
		failures[i].ItemIdentifier = record.MessageId
	}
	return events.SQSEventResponse{BatchItemFailures: failures}
}
