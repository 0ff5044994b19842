//go:build !noserver

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"steadyplan/internal/demo"
)

func newDemoCommand() *cobra.Command {
	var htmlFile string
	command := &cobra.Command{
		Use:   "demo",
		Short: "Watch the bot review three pull requests, with no account or network",
		Long: `Watch the bot review three recorded pull requests: a rename, a shifted list, and a bastion that loses its users.

The real server runs against a stand-in for GitHub on this computer. It needs no account, network or Terraform.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return runDemo(command, htmlFile) },
	}
	command.Flags().StringVar(&htmlFile, "html", "", "also draw the pull requests as a web page in this `file`")
	return command
}

func runDemo(command *cobra.Command, htmlFile string) error {
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	out, notes := command.OutOrStdout(), command.ErrOrStderr()

	fmt.Fprint(notes, "Taking three recorded pull requests through the real server, with a stand-in for GitHub.\n\n")
	pulls, err := demo.Run(ctx)
	if err != nil {
		return err
	}
	if err := demo.WriteText(out, pulls, bool(paletteOf(out))); err != nil {
		return err
	}
	if htmlFile == "" {
		fmt.Fprintln(notes, "To see these as pull request pages, add --html demo.html.")
	} else {
		var page bytes.Buffer
		if err := demo.WriteHTML(&page, pulls); err != nil {
			return err
		}
		if err := os.WriteFile(htmlFile, page.Bytes(), 0o644); err != nil {
			return err
		}
		fmt.Fprintf(notes, "The pull request pages are drawn in %s.\n", htmlFile)
	}
	fmt.Fprintln(notes, "To check a plan of your own, run steadyplan check PLAN. To register the App, run steadyplan setup.")
	return nil
}
