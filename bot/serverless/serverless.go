// Package serverless runs the bot on AWS Lambda, as three functions around two SQS queues:
//
//	GitHub ─▶ webhook ─▶ jobs (FIFO) ─▶ worker ─▶ delays (standard) ─▶ timer ─▶ jobs
//
// A FIFO queue keeps a repository's jobs from overlapping but cannot delay a message, so whatever has to wait goes
// round by the timer. The package is part of the steadyplan program and is no public API.
package serverless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"steadyplan/bot"
	"steadyplan/bot/memory"
	"steadyplan/bot/webhook"
)

// FromEnvironment makes the function that STEADYPLAN_FUNCTION names. It reads that function's secrets, and no others.
func FromEnvironment(ctx context.Context, log *slog.Logger) (lambda.Handler, error) {
	settings, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, fmt.Errorf("configure the AWS SDK: %w", err)
	}
	env := environment{parameters: ssm.NewFromConfig(settings)}
	queues := &queues{
		sqs:         sqs.NewFromConfig(settings),
		now:         time.Now,
		jobs:        env.variable("STEADYPLAN_JOBS_QUEUE"),
		delays:      env.variable("STEADYPLAN_DELAYS_QUEUE"),
		deadLetters: env.variable("STEADYPLAN_DEAD_LETTER_QUEUE"),
	}

	switch os.Getenv("STEADYPLAN_FUNCTION") {
	case "webhook":
		receiver, err := webhook.New(env.parameter(ctx, "webhook-secret"), queues, log)
		return lambda.NewHandler(functionURL{receiver}.handle), env.errorOr(err)
	case "worker":
		reviewer, err := newBot(ctx, &env, log)
		return lambda.NewHandler(worker{reviewer, queues, log}.handle), env.errorOr(err)
	case "timer":
		return lambda.NewHandler(timer{queues, log}.handle), env.err
	default:
		return nil, errors.New("STEADYPLAN_FUNCTION must be webhook, worker or timer")
	}
}

func newBot(ctx context.Context, env *environment, log *slog.Logger) (*bot.Bot, error) {
	appID, err := strconv.ParseInt(strings.TrimSpace(env.parameter(ctx, "app-id")), 10, 64)
	if err != nil {
		return nil, errors.New("the parameter app-id must be the App's number")
	}
	// The other half is for the caches, the last artifact read, and garbage.
	budget := cmp.Or(int64(lambdacontext.MemoryLimitInMB)<<20/2, memory.DefaultBytes)
	memory.LimitGarbage(budget)
	return bot.New(bot.Options{
		MemoryBytes: budget,
		AppID:       appID,
		PrivateKey:  []byte(env.parameter(ctx, "private-key")),
		APIURL:      os.Getenv("STEADYPLAN_GITHUB_API_URL"),
		Logger:      log,
		Shared:      true,
	})
}

// environment reads settings, and remembers those that it could not.
type environment struct {
	parameters *ssm.Client
	err        error
}

func (e *environment) variable(name string) string {
	value := os.Getenv(name)
	if value == "" {
		e.err = errors.Join(e.err, fmt.Errorf("%s is not set", name))
	}
	return value
}

// parameter reads from SSM, because a function's own environment is in its CloudFormation template in clear.
func (e *environment) parameter(ctx context.Context, name string) string {
	name = e.variable("STEADYPLAN_PARAMETERS") + "/" + name
	if e.err != nil {
		return ""
	}
	out, err := e.parameters.GetParameter(ctx, &ssm.GetParameterInput{Name: &name, WithDecryption: aws.Bool(true)})
	if err != nil {
		e.err = fmt.Errorf("read the SSM parameter %s: %w", name, err)
		return ""
	}
	return aws.ToString(out.Parameter.Value)
}

// errorOr prefers a missing setting to the error that its absence caused.
func (e *environment) errorOr(err error) error {
	if e.err != nil {
		return e.err
	}
	return err
}
