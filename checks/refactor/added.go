package refactor

import (
	"errors"
	"fmt"
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

var (
	errTooOld          = errors.New("moved blocks need Terraform 1.1")
	errCrossesPackages = errors.New("moves in a downloaded module need Terraform 1.3")
	errUnseen          = errors.New("the moves reach into a downloaded module whose own moved blocks cannot be read here. " +
		"Check where terraform init ran, or pack the plan there, with --private-modules if the module is private")
)

// mayMove fails if no moved block can be written between two full addresses, whatever the others say.
func mayMove(root *source.Root, ends ...addrs.Path) error {
	if !root.Plan.AtLeast(1, 1) {
		return errTooOld
	}
	if err := mayRetype(root, ends[0], ends[len(ends)-1]); err != nil {
		return err
	}
	for _, end := range ends {
		if root.Unseen(end) > 0 {
			return errUnseen
		}
		if blocks := root.Blocks(end[:len(end)-1]); !root.Plan.AtLeast(1, 3) && len(blocks) > 0 {
			if caller := root.Scope(end[:len(blocks)-1].Modules()); caller != nil && caller.Downloads(blocks[len(blocks)-1]) {
				return errCrossesPackages
			}
		}
	}
	return nil
}

func mayRetype(root *source.Root, from, to addrs.Path) error {
	_, fromCall := from.Last().Call()
	_, toCall := to.Last().Call()
	if fromCall || toCall || from.Address().Type == to.Address().Type {
		return nil
	}
	was, is := from.Address().Type, to.Address().Type
	switch since := provider.MovesSince(was, is, root.Plan.OpenTofu); {
	case since == 0:
		return fmt.Errorf("the provider refuses a move from %s to %s", was, is)
	case !root.Plan.AtLeast(1, since):
		return fmt.Errorf("a move from %s to %s needs version 1.%d", was, is, since)
	default:
		return nil
	}
}

// Added checks that the moved blocks which an edit adds to a root may be written, and reports whether any names an instance.
func Added(was, is *source.Root) (keyed bool, err error) {
	for scope := range is.Modules() {
		old := was.Scope(scope.Path)
		if scope.Module.ReadOnly && scope.Parent != nil || old != nil && old.Module == scope.Module {
			continue
		}
		had := map[identity]bool{}
		for _, s := range statementsOf(was.Repo.Module(scope.Module.Dir)) {
			had[s.identity()] = true
		}
		if old != nil {
			for _, s := range statementsOf(old.Module) {
				had[s.identity()] = true
			}
		}
		for _, s := range statementsOf(scope.Module) {
			if had[s.identity()] {
				continue
			}
			if err := mayMove(is, slices.Concat(scope.Path.Path(), s.from), slices.Concat(scope.Path.Path(), s.to)); err != nil {
				return false, err
			}
			keyed = keyed || s.from.Keyed() || s.to.Keyed()
		}
	}
	return keyed, nil
}
