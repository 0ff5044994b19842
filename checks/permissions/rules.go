// Package permissions finds who loses access without the plan saying so.
//
// It is part of the steadyplan program and is no public API.
package permissions

import "steadyplan/checks/rule"

// Rules are the group's rules.
var Rules = []*rule.Rule{}
