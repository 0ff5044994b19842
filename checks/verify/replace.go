package verify

import (
	"errors"

	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

// The reasons for which an object must not be replaced.
var (
	ErrProtected    = errors.New("the object has prevent_destroy")
	ErrCreatesFirst = errors.New("under create_before_destroy the delete would run last, and undo the create")
)

// Replace judges the advice to replace an object with one just like it, by a flag or by an edit.
func Replace(run *rule.Run, change *plan.Change) error {
	switch node := run.Graph().Node(change.Address); {
	case node.Block().MaySet("prevent_destroy"):
		return ErrProtected
	case run.Graph().CreatesFirst(node):
		return ErrCreatesFirst
	default:
		return nil
	}
}
