// Package inputs explains failed plans and reviews the inputs of modules.
//
// It is part of the steadyplan program and is no public API.
package inputs

import "steadyplan/checks/rule"

// Rules are the group's rules.
var Rules = []*rule.Rule{}
