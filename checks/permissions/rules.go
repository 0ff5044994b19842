// Package permissions finds who loses access without the plan saying so.
//
// Every grant is read, by its row in the provider package, into entries: who has which role on what. The rules compare
// entries by value, and turn to the source only to tell what an unknown value will be, what waits for what, and how to mend.
// A child, which goes with its parent as a grant goes with its target, is read as a grant with no entries.
//
// It is part of the steadyplan program and is no public API.
package permissions

import (
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
)

// Rules are the group's rules.
var Rules = []*rule.Rule{
	{ID: "grant-lost", Severity: finding.Error, Run: analysed((*analysis).lostGrants)},
	{ID: "child-lost", Severity: finding.Error, Run: analysed((*analysis).lostChildren)},
	{ID: "grant-race", Severity: finding.Error, Run: analysed((*analysis).races)},
	{ID: "grant-conflict", Severity: finding.Error, Run: analysed((*analysis).conflicts)},
	{ID: "grant-window", Severity: finding.Warning, Run: analysed((*analysis).windows)},
	{ID: "grant-revoked", Severity: finding.Notice, Run: analysed((*analysis).revocations)},
}

func analysed(find func(*analysis) []finding.Finding) func(*rule.Run) []finding.Finding {
	return func(in *rule.Run) []finding.Finding { return find(rule.Shared(in, analyse)) }
}
