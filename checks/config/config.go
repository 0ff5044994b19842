// Package config reads .github/steadyplan.yml, for the bot and the command line alike.
//
// It is part of the steadyplan program and is no public API.
package config

import (
	"time"

	"steadyplan/checks/finding"
)

// Path is where a repository keeps its config.
const Path = ".github/steadyplan.yml"

// Mode says whether findings may fail the check.
type Mode string

// The modes.
const (
	Block  Mode = "block"
	Report Mode = "report"
)

// Off stands in place of a severity to silence a rule.
const Off finding.Severity = "off"

// Config is the config file, with its defaults filled in.
type Config struct {
	Mode      Mode
	Artifacts []string
	Workflows []string
	Roots     []string
	// Modules are the published modules. An empty list says that there are none, and nil says nothing.
	Modules []string
	Timeout time.Duration
	Rules   map[string]finding.Severity
	Ignore  []Ignore
	// AcceptByAuthor lets a writer accept a finding on their own pull request.
	AcceptByAuthor bool
}

// Ignore silences the findings that match all of its non-empty patterns.
type Ignore struct {
	Rule, Root, Address, Reason string
}

// Default is the config of a repository that has no config file.
func Default() Config {
	return Config{Mode: Block, Artifacts: []string{"tfplan*"}, Timeout: time.Hour, AcceptByAuthor: true}
}
