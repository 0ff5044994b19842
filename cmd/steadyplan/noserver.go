//go:build noserver

package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// The Action builds with this tag, since the server's dependencies take most of the time to compile.

func newServeCommand() *cobra.Command { return leftOut("serve") }
func newSetupCommand() *cobra.Command { return leftOut("setup") }
func newDemoCommand() *cobra.Command  { return leftOut("demo") }

// leftOut says why a command of the manual is missing, where cobra would call it unknown.
func leftOut(name string) *cobra.Command {
	return &cobra.Command{
		Use:                name,
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error {
			return fmt.Errorf("this build has no %s command; use a release, or build without -tags noserver", name)
		},
	}
}
