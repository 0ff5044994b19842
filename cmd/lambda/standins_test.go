//go:build unix

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
	"steadyplan/internal/need"
	"steadyplan/internal/proctest"
)

// fauxqs's own command listens on every interface.
const serveFauxqs = `
const { buildApp } = await import(process.argv[1]);
console.log("listening on", await buildApp({ logger: false, host: "127.0.0.1" }).listen({ host: "127.0.0.1", port: 0 }));`

// cloud is the template deployed on loopback: its functions under Lambda's runtime emulator, and its queues in fauxqs.
type cloud struct {
	t         *testing.T
	sqs       *sqs.Client
	queues    map[string]string // URLs, by name in the template
	functions map[string]function
}

type function struct {
	*proctest.Process
	address string
}

func deploy(t *testing.T, stack template, github *fakegithub.Server) *cloud {
	t.Helper()
	emulator, node, fauxqs := need.Program(t, "aws-lambda-rie"), need.Program(t, "node"), need.Path(t, "FAUXQS_PACKAGE")
	sqsURL := proctest.Start(t, nil, node, "--input-type=module", "--eval", serveFauxqs, filepath.Join(fauxqs, "dist/app.js")).
		Await(t, `listening on (\S+)\n`)
	c := &cloud{
		t: t, queues: map[string]string{}, functions: map[string]function{},
		sqs: sqs.New(sqs.Options{Region: "us-east-1", BaseEndpoint: &sqsURL, Credentials: aws.AnonymousCredentials{}}),
	}
	for name, queue := range stack["AWS::SQS::Queue"] {
		attributes := map[string]string{"VisibilityTimeout": strconv.Itoa(queue.VisibilityTimeout)}
		if queue.FifoQueue {
			attributes["FifoQueue"] = "true"
		}
		created, err := c.sqs.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &queue.QueueName, Attributes: attributes})
		check(t, err)
		c.queues[name] = *created.QueueUrl
	}

	for name, f := range stack["AWS::Lambda::Function"] {
		var env []string
		for variable, value := range f.Environment.Variables {
			env = append(env, variable+"="+cmp.Or(c.queues[string(value)], string(value)))
		}
		env = append(env,
			"STEADYPLAN_GITHUB_API_URL="+github.APIURL, "AWS_ENDPOINT_URL="+sqsURL,
			"AWS_ENDPOINT_URL_SSM="+serveParameters(t, github.App(), stack["AWS::IAM::Role"][f.Role.name()]),
			"AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true")
		address, runtimeAddress := freeAddresses(t)
		process := proctest.Start(t, env, emulator,
			"--runtime-interface-emulator-address", address, "--runtime-api-address", runtimeAddress, bootstrap.Path(t))
		bottest.Eventually(t, name+" listens", func() bool {
			connection, err := net.Dial("tcp", address)
			return err == nil && connection.Close() == nil
		})
		c.functions[name] = function{process, address}
	}
	return c
}

// freeAddresses are for the emulator, which does not say which ports it took when given 0.
func freeAddresses(t *testing.T) (string, string) {
	var addresses [2]string
	for i := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		addresses[i] = listener.Addr().String()
	}
	return addresses[0], addresses[1]
}

// serveParameters stands in for SSM, and gives out only what the role may read.
func serveParameters(t *testing.T, app fakegithub.App, role properties) string {
	values := map[string]string{
		"/steadyplan/prod/app-id":         fmt.Sprint(app.ID),
		"/steadyplan/prod/private-key":    string(app.PrivateKey),
		"/steadyplan/prod/webhook-secret": app.WebhookSecret,
	}
	var allowed []reference
	for _, statement := range role.Policies[0].PolicyDocument.Statement {
		allowed = append(allowed, statement.Resource...)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Name           string
			WithDecryption bool
		}
		err := json.NewDecoder(r.Body).Decode(&asked)
		if err != nil || r.Header.Get("X-Amz-Target") != "AmazonSSM.GetParameter" || !asked.WithDecryption ||
			!slices.Contains(allowed, reference("parameter"+asked.Name)) {
			t.Errorf("SSM refused %s %+v", r.Header.Get("X-Amz-Target"), asked)
			http.Error(w, `{"__type": "AccessDeniedException"}`, http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"Parameter": map[string]string{"Name": asked.Name, "Value": values[asked.Name]}})
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (c *cloud) invoke(name string, event, result any) {
	c.t.Helper()
	body, err := json.Marshal(event)
	check(c.t, err)
	response, err := http.Post("http://"+c.functions[name].address+"/2015-03-31/functions/function/invocations", "application/json", bytes.NewReader(body))
	check(c.t, err)
	defer response.Body.Close()
	decoder := json.NewDecoder(response.Body)
	// A function's error comes as a result with other fields.
	decoder.DisallowUnknownFields()
	check(c.t, decoder.Decode(result))
}

// deliver does what a function URL does, and returns the status.
func (c *cloud) deliver(event fakegithub.Event) int {
	c.t.Helper()
	request := events.LambdaFunctionURLRequest{Body: string(event.Body), Headers: map[string]string{}}
	request.RequestContext.HTTP.Method = http.MethodPost
	for name, values := range event.Header() {
		request.Headers[strings.ToLower(name)] = values[0]
	}
	var response events.LambdaFunctionURLResponse
	c.invoke("WebhookLambdaFunction", request, &response)
	return response.StatusCode
}

// poll does what an event source mapping does, once, and reports whether there was a message.
func (c *cloud) poll(queue, function string) bool {
	c.t.Helper()
	url := aws.String(c.queues[queue])
	received, err := c.sqs.ReceiveMessage(c.t.Context(), &sqs.ReceiveMessageInput{
		QueueUrl: url, MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameAll},
	})
	check(c.t, err)
	for _, m := range received.Messages {
		var response events.SQSEventResponse
		c.invoke(function, events.SQSEvent{Records: []events.SQSMessage{{MessageId: *m.MessageId, Body: *m.Body, Attributes: m.Attributes}}}, &response)
		if len(response.BatchItemFailures) > 0 {
			c.t.Fatalf("%s failed on %s", function, *m.Body)
		}
		_, err := c.sqs.DeleteMessage(c.t.Context(), &sqs.DeleteMessageInput{QueueUrl: url, ReceiptHandle: m.ReceiptHandle})
		check(c.t, err)
	}
	return len(received.Messages) > 0
}

// runUntil keeps the queues moving until the condition holds and no message is due.
func (c *cloud) runUntil(what string, holds func() bool) {
	c.t.Helper()
	bottest.Eventually(c.t, what, func() bool {
		return !c.poll("Delays", "TimerLambdaFunction") && !c.poll("Jobs", "WorkerLambdaFunction") && holds()
	})
}

func (c *cloud) count(queue string, attribute types.QueueAttributeName) int {
	c.t.Helper()
	got, err := c.sqs.GetQueueAttributes(c.t.Context(), &sqs.GetQueueAttributesInput{
		QueueUrl: aws.String(c.queues[queue]), AttributeNames: []types.QueueAttributeName{attribute},
	})
	check(c.t, err)
	count, err := strconv.Atoi(got.Attributes[string(attribute)])
	check(c.t, err)
	return count
}
