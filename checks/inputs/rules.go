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
	{ID: "breaking-input", Severity: finding.Warning, Run: findBreakingChanges},
	{ID: "single-item-list", Severity: finding.Notice, Run: findSingleItemLists},
	{ID: "nullable-flag", Severity: finding.Notice, Run: findNullableFlags},
	{ID: "frozen-allowlist", Severity: finding.Notice, Run: findFrozenAllowlists},
}

// mostNames is how many names a sentence lists.
const mostNames = 3

type code = finding.Code

func place(where hcl.Range) code { return code(fmt.Sprintf("%s:%d", where.Filename, where.Start.Line)) }
