//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"steadyplan/bot/attempt"
	"steadyplan/internal/need"
)

// reference is a string in the template, or what an intrinsic function there refers to.
type reference string

func (r *reference) UnmarshalJSON(text []byte) error {
	var function struct {
		Ref    string
		GetAtt []string `json:"Fn::GetAtt"`
		Sub    string   `json:"Fn::Sub"`
	}
	if text[0] == '"' {
		return json.Unmarshal(text, (*string)(r))
	}
	err := json.Unmarshal(text, &function)
	_, parameter, _ := strings.Cut(function.Sub, "${AWS::AccountId}:")
	*r = reference(function.Ref + strings.Join(function.GetAtt, ".") + parameter)
	return err
}

// properties has those of every type of resource that the tests look at.
type properties struct {
	Runtime, Handler, RecursiveLoop string
	Architectures                   []string
	Timeout                         int
	Role                            reference
	Environment                     struct{ Variables map[string]reference }

	EventSourceArn, FunctionName, TargetFunctionArn reference
	BatchSize                                       int
	FunctionResponseTypes                           []string

	QueueName         string
	FifoQueue         bool
	VisibilityTimeout int
	RedrivePolicy     struct {
		DeadLetterTargetArn reference
		MaxReceiveCount     int
	}

	Dimensions   []struct{ Value reference }
	AlarmActions []reference

	ManagedPolicyArns []any
	Policies          []struct {
		PolicyDocument struct {
			Statement []struct{ Action, Resource []reference }
		}
	}
}

// template is what CloudFormation would be given, by type of resource and then by name.
type template map[string]map[string]properties

// packaged runs osls on serverless.yml.
func packaged(t *testing.T) template {
	t.Helper()
	osls, dir := need.Program(t, "osls"), t.TempDir()
	config, err := os.ReadFile("../../serverless.yml")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "serverless.yml"), config, 0o600))
	// The template does not depend on what the zip holds.
	check(t, os.Mkdir(filepath.Join(dir, "dist"), 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "dist/lambda.zip"), append([]byte("PK\x05\x06"), make([]byte, 18)...), 0o600))

	command := exec.CommandContext(t.Context(), osls, "package")
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "AWS_EC2_METADATA_DISABLED=true"}
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("osls package: %v\n%s", err, out)
	}
	text, err := os.ReadFile(filepath.Join(dir, ".serverless/cloudformation-template-update-stack.json"))
	check(t, err)
	var stack struct {
		Resources map[string]struct {
			Type       string
			Properties properties
		}
	}
	check(t, json.Unmarshal(text, &stack))
	resources := template{}
	for name, resource := range stack.Resources {
		if resources[resource.Type] == nil {
			resources[resource.Type] = map[string]properties{}
		}
		resources[resource.Type][name] = resource.Properties
	}
	return resources
}

func (r reference) name() string {
	name, _, _ := strings.Cut(string(r), ".")
	return name
}

func (stack template) checkFunctions(t *testing.T) {
	functions := stack["AWS::Lambda::Function"]
	for name, f := range functions {
		if f.Runtime != "provided.al2023" || f.Handler != "bootstrap" || !slices.Equal(f.Architectures, []string{"arm64"}) {
			t.Errorf("%s runs %s on %s %v", name, f.Handler, f.Runtime, f.Architectures)
		}
		for variable := range f.Environment.Variables {
			if strings.Contains(variable, "SECRET") || strings.Contains(variable, "KEY") {
				t.Errorf("%s has %s in the template, in clear", name, variable)
			}
		}
	}
	if timeout := time.Duration(functions["WorkerLambdaFunction"].Timeout) * time.Second; timeout < attempt.Timeout+time.Minute {
		t.Errorf("the worker's %s leave no time to report an attempt that timed out", timeout)
	}
	if urls := stack["AWS::Lambda::Url"]; len(urls) != 1 || urls["WebhookLambdaFunctionUrl"].TargetFunctionArn.name() != "WebhookLambdaFunction" {
		t.Errorf("want a URL for the webhook alone, got %v", urls)
	}
}

func (stack template) checkQueues(t *testing.T) {
	queues, watched, consumers := stack["AWS::SQS::Queue"], map[string]bool{}, map[string]string{}
	for _, alarm := range stack["AWS::CloudWatch::Alarm"] {
		watched[alarm.Dimensions[0].Value.name()] = len(alarm.AlarmActions) > 0
	}
	for _, source := range stack["AWS::Lambda::EventSourceMapping"] {
		name := source.EventSourceArn.name()
		queue, function := queues[name], stack["AWS::Lambda::Function"][source.FunctionName.name()]
		deadLetters := queue.RedrivePolicy.DeadLetterTargetArn.name()
		consumers[name] = source.FunctionName.name()
		for want, holds := range map[string]bool{
			"partial batch failures":                  slices.Equal(source.FunctionResponseTypes, []string{"ReportBatchItemFailures"}),
			"messages hidden while the function runs": queue.VisibilityTimeout > function.Timeout,
			"a dead-letter queue of its own kind":     deadLetters != "" && queues[deadLetters].FifoQueue == queue.FifoQueue,
			"an alarm on its dead letters":            watched[deadLetters],
			"a receive to conclude the check in":      queue.RedrivePolicy.MaxReceiveCount > attempt.MostDeaths,
			"its loop allowed":                        function.RecursiveLoop == "Allow",
			"FIFO order for jobs, and not for delays": queue.FifoQueue == (name == "Jobs"),
			"a whole timeout for each job":            name != "Jobs" || source.BatchSize == 1,
		} {
			if !holds {
				t.Errorf("the queue %s lacks %s", name, want)
			}
		}
	}
	if diff := cmp.Diff(map[string]string{"Jobs": "WorkerLambdaFunction", "Delays": "TimerLambdaFunction"}, consumers); diff != "" {
		t.Error(diff)
	}
}

func (stack template) checkRoles(t *testing.T) {
	const logs, consume = "logs:CreateLogStream logs:PutLogEvents", "sqs:ReceiveMessage sqs:DeleteMessage sqs:GetQueueAttributes"
	want := map[string][]string{
		"WebhookLambdaFunction": {
			logs + " on WebhookLogGroup.Arn",
			"sqs:SendMessage on Jobs.Arn",
			"ssm:GetParameter on parameter/steadyplan/prod/webhook-secret",
		},
		"WorkerLambdaFunction": {
			logs + " on WorkerLogGroup.Arn",
			consume + " on Jobs.Arn",
			"sqs:SendMessage on Jobs.Arn Delays.Arn DeadJobs.Arn",
			"ssm:GetParameter on parameter/steadyplan/prod/app-id parameter/steadyplan/prod/private-key",
		},
		"TimerLambdaFunction": {
			logs + " on TimerLogGroup.Arn",
			consume + " on Delays.Arn",
			"sqs:SendMessage on Jobs.Arn Delays.Arn",
		},
	}
	got := map[string][]string{}
	for name, function := range stack["AWS::Lambda::Function"] {
		role := stack["AWS::IAM::Role"][function.Role.name()]
		if len(role.ManagedPolicyArns) > 0 {
			t.Errorf("%s has managed policies", name)
		}
		for _, policy := range role.Policies {
			for _, statement := range policy.PolicyDocument.Statement {
				words := slices.Concat(statement.Action, []reference{"on"}, statement.Resource)
				got[name] = append(got[name], strings.Trim(fmt.Sprint(words), "[]"))
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
