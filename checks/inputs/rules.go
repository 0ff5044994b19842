// Package inputs explains failed plans and reviews the inputs of modules.
//
// It is part of the steadyplan program and is no public API.
package inputs

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
)

// Rules are the group's rules.
var Rules = []*rule.Rule{
	{ID: finding.PlanFailed, Severity: finding.Error, Run: findFailures},
	{ID: "input-shape", Severity: finding.Error, Run: findWrongShapes},
	{ID: BreakingUpgrade, Severity: finding.Warning, Run: findBreakingUpgrades},
	{ID: BreakingInput, Severity: finding.Warning, Run: findBreakingChanges},
	{ID: "single-item-list", Severity: finding.Notice, Run: findSingleItemLists},
	{ID: "nullable-flag", Severity: finding.Notice, Run: findNullableFlags},
	{ID: "frozen-allowlist", Severity: finding.Notice, Run: findFrozenAllowlists},
}

// The ids of the rules whose findings call for a major release.
const (
	BreakingUpgrade = "breaking-upgrade"
	BreakingInput   = "breaking-input"
)

// WithoutPlan are the ids of the rules that run on a module which is compared with its base.
var WithoutPlan = []string{BreakingUpgrade, BreakingInput, "single-item-list", "nullable-flag", "frozen-allowlist"}

// mostNames is how many names a sentence lists.
const mostNames = 3

type code = finding.Code

func place(where hcl.Range) code { return code(fmt.Sprintf("%s:%d", where.Filename, where.Start.Line)) }
