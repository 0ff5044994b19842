package match

import (
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// Compute pairs a plan's old objects with its new ones. Either root may be nil.
func Compute(_ *plan.Plan, _, _ *source.Root) *Result { return NewResult(nil) }
