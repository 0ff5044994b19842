//go:build !noserver

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/url"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/golang-jwt/jwt/v4"
	"github.com/spf13/cobra"

	"steadyplan/bot"
	"steadyplan/bot/memory"
	"steadyplan/bot/server"
)

func newServeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long: `Run the GitHub App: POST /webhook, GET /healthz and GET /metrics.

Environment:
  STEADYPLAN_APP_ID             the App's number (required)
  STEADYPLAN_PRIVATE_KEY_FILE   its private key, in PEM; or STEADYPLAN_PRIVATE_KEY with the text (required)
  STEADYPLAN_WEBHOOK_SECRET     its webhook secret (required)
  STEADYPLAN_GITHUB_API_URL     the REST base (default https://api.github.com)
  STEADYPLAN_ADDR               where to listen (default :8080)
  STEADYPLAN_DATA_DIR           the folder of the job queue (default ./steadyplan-data)
  STEADYPLAN_WORKERS            how many jobs run at once (default 8)
  STEADYPLAN_MEMORY_MB          the memory that reviews share (default 1024)
  STEADYPLAN_LOG_LEVEL          debug, info (default), warn or error`,
		Args: cobra.NoArgs,
		RunE: serve,
	}
}

func serve(command *cobra.Command, _ []string) error {
	options, err := serverOptions(command)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	listener, err := net.Listen("tcp", cmp.Or(os.Getenv("STEADYPLAN_ADDR"), ":8080"))
	if err != nil {
		return fmt.Errorf("STEADYPLAN_ADDR: %w", err)
	}
	memory.LimitGarbage(options.Bot.MemoryBytes)
	return server.Run(ctx, listener, options)
}

// serverOptions names everything that is wrong with the environment at once. It quotes no value, since a secret may
// have been put in the wrong variable.
func serverOptions(command *cobra.Command) (server.Options, error) {
	appID, appIDErr := positiveSetting("STEADYPLAN_APP_ID", 0)
	key, keyErr := privateKeySetting()
	secret, secretErr := requiredSetting("STEADYPLAN_WEBHOOK_SECRET")
	apiURL, apiURLErr := apiURLSetting()
	workers, workersErr := positiveSetting("STEADYPLAN_WORKERS", server.DefaultWorkers)
	megabytes, memoryErr := positiveSetting("STEADYPLAN_MEMORY_MB", memory.DefaultBytes>>20)
	level, levelErr := logLevelSetting()
	if err := errors.Join(appIDErr, keyErr, secretErr, apiURLErr, workersErr, memoryErr, levelErr); err != nil {
		return server.Options{}, fmt.Errorf("cannot serve:\n%w\nRun steadyplan setup to register an App, or see steadyplan serve --help", err)
	}
	return server.Options{
		Bot: bot.Options{
			AppID: int64(appID), PrivateKey: key, APIURL: apiURL, MemoryBytes: min(int64(megabytes), math.MaxInt32) << 20,
			Logger: slog.New(slog.NewJSONHandler(command.ErrOrStderr(), &slog.HandlerOptions{Level: level})),
		},
		WebhookSecret: secret,
		DataDir:       cmp.Or(os.Getenv("STEADYPLAN_DATA_DIR"), "steadyplan-data"),
		Workers:       workers,
	}, nil
}

func requiredSetting(name string) (string, error) {
	value := os.Getenv(name)
	if strings.TrimSpace(value) == "" {
		return "", fmt.Errorf("%s is not set", name)
	}
	return value, nil
}

// positiveSetting reads a number, which is required when the fallback is 0.
func positiveSetting(name string, fallback int) (int, error) {
	text, err := requiredSetting(name)
	if err != nil && fallback == 0 {
		return 0, err
	} else if err != nil {
		return fallback, nil
	}
	number, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || number <= 0 {
		return 0, fmt.Errorf("%s must be a positive number", name)
	}
	return number, nil
}

func privateKeySetting() ([]byte, error) {
	const fileVariable, textVariable = "STEADYPLAN_PRIVATE_KEY_FILE", "STEADYPLAN_PRIVATE_KEY"
	file, text := os.Getenv(fileVariable), os.Getenv(textVariable)
	// Files of environment variables cannot hold line breaks, so people write them as \n.
	variable, key := textVariable, []byte(strings.ReplaceAll(text, `\n`, "\n"))
	switch {
	case file == "" && text == "":
		return nil, fmt.Errorf("%s is not set, nor is %s", fileVariable, textVariable)
	case file != "" && text != "":
		return nil, fmt.Errorf("%s and %s are both set; keep one", fileVariable, textVariable)
	case file != "":
		var err error
		if key, err = os.ReadFile(file); err != nil {
			return nil, fmt.Errorf("%s names a file that cannot be read: %w", fileVariable, errors.Unwrap(err))
		}
		variable = fileVariable
	}
	if _, err := jwt.ParseRSAPrivateKeyFromPEM(key); err != nil {
		return nil, fmt.Errorf("%s does not give an RSA private key in PEM, as downloaded from the App's settings", variable)
	}
	return key, nil
}

func apiURLSetting() (string, error) {
	text := os.Getenv("STEADYPLAN_GITHUB_API_URL")
	if text == "" {
		return "", nil
	}
	if parsed, err := url.Parse(text); err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return "", errors.New("STEADYPLAN_GITHUB_API_URL must be a URL such as https://github.example.com/api/v3")
	}
	return text, nil
}

func logLevelSetting() (slog.Level, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(cmp.Or(os.Getenv("STEADYPLAN_LOG_LEVEL"), "info"))) != nil {
		return 0, errors.New("STEADYPLAN_LOG_LEVEL must be debug, info, warn or error")
	}
	return level, nil
}
