package serverless

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"steadyplan/bot"
)

// longestDelay is the most that SQS delays a message.
const longestDelay = 15 * time.Minute

// message is a job in either queue. Messages outlive a deployment, so the encoding is a stored format.
type message struct {
	// ID is the same when a step is repeated, so that the FIFO queue drops the copy.
	ID  string  `json:"id"`
	Job bot.Job `json:"job"`
	// Failures counts the attempts used up so far.
	Failures int `json:"failures,omitempty"`
	// Since is when the job was first due, and NotBefore when it next is.
	Since     time.Time `json:"since"`
	NotBefore time.Time `json:"not_before,omitzero"`
}

// deriveID names the nth message that a delivery or another message causes.
func deriveID(cause string, n int) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s/%d", cause, n)))
}

// followUpID names the nth job that follows from the message. Every event during a wait asks for the same next look,
// so a look is named for what it is, and the FIFO queue lets one through. A look that ran early and asks for itself
// again must not be dropped as its own copy.
func (m message) followUpID(n int, next bot.Job) string {
	if key := next.MergeKey(); next.Due != 0 && key != "" && key != m.Job.MergeKey() {
		return deriveID(key, 0)
	}
	return deriveID(m.ID, n)
}

func decode(body string) (message, error) {
	var m message
	if err := json.Unmarshal([]byte(body), &m); err != nil {
		return m, fmt.Errorf("read the message: %w", err)
	}
	if m.ID == "" || m.Job.Kind == "" {
		return m, errors.New("the message holds no job")
	}
	return m, nil
}

type sender interface {
	SendMessage(context.Context, *sqs.SendMessageInput, ...func(*sqs.Options)) (*sqs.SendMessageOutput, error)
}

// queues sends messages. Its strings are the queues' URLs.
type queues struct {
	sqs                       sender
	now                       func() time.Time
	jobs, delays, deadLetters string
}

// Add queues the jobs of a delivery.
func (q *queues) Add(ctx context.Context, delivery string, jobs []bot.Job) error {
	for i, job := range jobs {
		if err := q.send(ctx, message{ID: deriveID(delivery, i), Job: job, Since: q.now()}); err != nil {
			return err
		}
	}
	return nil
}

// send puts a message that is due in the jobs queue, and any other in the delays queue for as long as SQS allows.
func (q *queues) send(ctx context.Context, m message) error {
	wait := m.NotBefore.Sub(q.now())
	if wait <= 0 {
		return q.put(ctx, m, inOrder(q.jobs, m))
	}
	seconds := int32(math.Ceil(min(wait, longestDelay).Seconds()))
	return q.put(ctx, m, &sqs.SendMessageInput{QueueUrl: &q.delays, DelaySeconds: seconds})
}

func (q *queues) bury(ctx context.Context, m message) error {
	return q.put(ctx, m, inOrder(q.deadLetters, m))
}

// inOrder groups by repository: pull requests that share a commit share its check, and Lambda's many processes have
// no other way to take turns at it.
func inOrder(queue string, m message) *sqs.SendMessageInput {
	return &sqs.SendMessageInput{
		QueueUrl:               &queue,
		MessageGroupId:         aws.String(strconv.FormatInt(m.Job.RepositoryID, 10)),
		MessageDeduplicationId: &m.ID,
	}
}

func (q *queues) put(ctx context.Context, m message, input *sqs.SendMessageInput) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	input.MessageBody = aws.String(string(body))
	if _, err := q.sqs.SendMessage(ctx, input); err != nil {
		return fmt.Errorf("send to %s: %w", *input.QueueUrl, err)
	}
	return nil
}
