//go:build !noserver

package main

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"steadyplan/internal/setup"
)

func newSetupCommand() *cobra.Command {
	var options setup.Options
	var noBrowser bool
	command := &cobra.Command{
		Use:   "setup",
		Short: "Register your own GitHub App",
		Long: `Register your own GitHub App, with the permissions and events that steadyplan needs.

It opens a page on this computer that leads to GitHub, and saves the App's private key as steadyplan.pem and its
settings as steadyplan.env, for you alone to read. It never overwrites a file.`,
		Example: "  steadyplan setup --org example --webhook-url https://steadyplan.example.com/webhook",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options.APIURL = cmp.Or(options.APIURL, os.Getenv("STEADYPLAN_GITHUB_API_URL"))
			options.Out = command.OutOrStdout()
			if !noBrowser && isTerminal(options.Out) {
				options.Open = openBrowser
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			return setup.Run(ctx, options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Organization, "org", "", "the `organization` that owns the App (default: your own account)")
	flags.StringVar(&options.WebhookURL, "webhook-url", "", "the `URL` at which GitHub reaches the server (default: set it later)")
	flags.StringVar(&options.Name, "name", "", "the App's `name`, which must be unique on GitHub")
	flags.StringVar(&options.APIURL, "api-url", "", "the REST base `URL` (default $STEADYPLAN_GITHUB_API_URL, else https://api.github.com)")
	flags.BoolVar(&options.ReadOnly, "read-only", false, "ask only to read repositories' contents; Apply fixes then cannot commit")
	flags.StringVar(&options.Dir, "dir", ".", "the `folder` for the key and the settings")
	flags.IntVar(&options.Port, "port", 0, "the page's `port` on 127.0.0.1, to forward it over SSH (default: any free one)")
	flags.BoolVar(&noBrowser, "no-browser", false, "only print the page's address")
	return command
}

// openBrowser may fail in silence, since the address has been printed.
func openBrowser(url string) {
	var opener *exec.Cmd
	switch {
	case runtime.GOOS == "darwin":
		opener = exec.Command("open", url)
	case runtime.GOOS == "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		opener = exec.Command("xdg-open", url)
	default:
		return
	}
	go func() { _ = opener.Run() }()
}
