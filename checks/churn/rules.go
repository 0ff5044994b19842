// Package churn finds what a plan destroys for no reason.
//
// It is part of the steadyplan program and is no public API.
package churn

import "steadyplan/checks/rule"

// Rules are the group's rules.
var Rules = []*rule.Rule{IndexShift, MissingMove, DataLoss, StateLost, NeedlessReplace, NameClash, SingletonConflict, PositionalKey, ReplaceCause}
