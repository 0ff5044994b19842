// Package rule says what a rule is and what it is given.
//
// It is part of the steadyplan program and is no public API.
package rule

import (
	"steadyplan/checks/finding"
)

// Rule is one kind of finding. Its page is docs/rules/ID.md.
type Rule struct {
	ID       string
	Severity finding.Severity
	// Run does no I/O. Rules run one after another on a plan, and on several plans at once.
	// A finding that can be mended leaves that to its Mend, which may look at every plan.
	Run func(*Run) []finding.Finding
}
