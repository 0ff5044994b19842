package upgrade

import (
	"errors"
	"path"
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/refactor"
	"steadyplan/checks/source"
)

// The reasons for which no moved block in the module helps. They finish the sentence "No fix is offered:".
var (
	ErrUsersKeys = errors.New("the keys come from the module's users, so no block in the module is right for all of them")
	errSomeUsers = errors.New("with other inputs, the old objects are not the new ones")
)

// Edits returns the moved blocks that keep a loss's objects, for the judge to try.
func (c *Comparison) Edits(loss *Loss) ([]finding.Edit, error) {
	if loss.Moved != nil {
		return loss.restore(c.head.Repo), nil
	}
	for _, move := range loss.Moves {
		if !c.keysAreFixed(move) {
			return nil, ErrUsersKeys
		}
	}
	if slices.ContainsFunc(loss.fates, loss.isUnexplained) {
		return nil, errSomeUsers
	}
	changes, err := refactor.Solve(refactor.Problem{States: c.statesAround(loss), Base: c.base.Repo, Planned: func(string) bool { return false }})
	if err != nil {
		return nil, err
	}
	fixes := make([]*finding.Fix, len(changes))
	for i, change := range changes {
		fixes[i] = &finding.Fix{Edits: change.Edits}
	}
	return edit.Merge(fixes...)
}

// isUnexplained reports whether one user has no heir for an object for which another has one, though its block has instances.
func (l *Loss) isUnexplained(f *fate) bool {
	if f.heir != nil || f.old.supposed {
		return false
	}
	other := slices.IndexFunc(l.fates, func(other *fate) bool { return other.heir != nil && slices.Equal(other.at, f.at) })
	return other >= 0 && missingStep(f.user.head, l.fates[other].heir.at, false) < 0
}

func (l *Loss) restore(head *source.Repo) []finding.Edit {
	text := "moved {\n  from = " + l.Moves[0].From.String() + "\n  to   = " + l.Moves[0].To.String() + "\n}\n"
	if l.New.Editable() && l.New.Module.Dir == l.Dir {
		above := edit.Above(l.New, "")
		above.Text = text + above.Text
		return []finding.Edit{above}
	}
	return []finding.Edit{edit.AppendTo(head, path.Join(l.Dir, "moved.tf"), text)}
}

// keysAreFixed reports whether the keys that a move changes are the same for every user who has the objects.
func (c *Comparison) keysAreFixed(move Move) bool {
	from, to := move.From, move.To
	shared := 0
	for shared < min(len(from), len(to))-1 && from[shared] == to[shared] {
		shared++
	}
	if from.Last().Key == to.Last().Key {
		from, to = from.WithKey(addrs.Key{}), to.WithKey(addrs.Key{})
	}
	anybody := c.users()[len(c.users())-1]
	return namesFixedKeys(anybody.base, from, shared, !to[shared:].Keyed()) && namesFixedKeys(anybody.head, to, shared, !from[shared:].Keyed())
}

// namesFixedKeys tests the keys of an address from one step on. Where the other end of a move has no key, [0] is right for any count.
func namesFixedKeys(anybody *source.Root, at addrs.Path, from int, firstWillDo bool) bool {
	for i, block := range anybody.Blocks(at) {
		key := at[i].Key
		if i < from || key.IsZero() || firstWillDo && key == addrs.IndexKey(0) {
			continue
		}
		if instances, fixed := fixedInstances(anybody.Scope(at[:i].Modules()), block); !fixed || len(instances) > mostInstances {
			return false
		}
	}
	return true
}

// state says that the kept objects stay where they are, and that the lost ones reach their heirs.
func state(root *source.Root, fates []*fate, declared []*object) *refactor.State {
	state, wanted := &refactor.State{Root: root, Instances: pathsOf(declared)}, map[string]bool{}
	for _, f := range fates {
		want := f.at
		if f.lost() {
			want = f.heir.at
		}
		state.Objects, wanted[want.String()] = append(state.Objects, refactor.Object{State: f.old.at, Planned: f.at, Want: want}), true
	}
	state.Vacant = slices.DeleteFunc(pathsOf(declared), func(at addrs.Path) bool { return wanted[at.String()] })
	return state
}

// savable returns, for each user, the lost objects that have an heir.
func savable(losses ...*Loss) map[*user][]*fate {
	byUser := map[*user][]*fate{}
	for _, loss := range losses {
		for _, f := range loss.fates {
			if f.heir != nil {
				byUser[f.user] = append(byUser[f.user], f)
			}
		}
	}
	return byUser
}

// statesAround returns only what lies in the blocks at either end of a loss, so that its cost is not that of the whole module.
func (c *Comparison) statesAround(loss *Loss) []*refactor.State {
	var states []*refactor.State
	lost := savable(loss)
	for _, u := range c.users() {
		fates, seen := slices.Clip(lost[u]), map[string]bool{}
		var declared []*object
		for _, f := range lost[u] {
			for _, end := range []addrs.Path{f.at, f.heir.at} {
				if block := end[:min(len(end), f.missing+1)].Config(); !seen[block] {
					seen[block], fates, declared = true, append(fates, u.keptIn[block]...), append(declared, u.declaredIn[block]...)
				}
			}
		}
		if len(fates) > 0 {
			states = append(states, state(u.head, fates, declared))
		}
	}
	return states
}

// Check fails unless the moved blocks of an edited head are valid for every made-up user, leave the objects that are
// kept today where they are, and save those of the losses.
func (c *Comparison) Check(edited *source.Repo, losses ...*Loss) error {
	// The user of a dropped block is at an older release, and so has a state of their own.
	isOlder := func(loss *Loss) bool { return loss.Moved != nil }
	lost := savable(slices.DeleteFunc(slices.Clone(losses), isOlder)...)
	var states []*refactor.State
	for _, u := range c.users() {
		kept := slices.DeleteFunc(slices.Clone(u.fates), (*fate).lost)
		states = append(states, state(u.in(edited), append(kept, lost[u]...), u.declared))
	}
	for _, loss := range losses {
		if u := loss.fates[0].user; isOlder(loss) {
			states = append(states, state(u.in(edited), loss.fates, u.declared))
		}
	}
	for _, each := range states {
		if err := refactor.Check(each); err != nil {
			return err
		}
	}
	return c.checkAdded(edited)
}

// checkAdded fails if a new moved block names a key that only some users have.
func (c *Comparison) checkAdded(edited *source.Repo) error {
	for scope := range c.head.With(edited, source.Options{}).Modules() {
		had := map[[2]string]bool{}
		for _, moved := range slices.Concat(c.base.Repo.Module(scope.Module.Dir).Blocks("moved"), c.head.Repo.Module(scope.Module.Dir).Blocks("moved")) {
			had[endsOf(moved)] = true
		}
		anybody := c.users()[len(c.users())-1]
		for _, moved := range scope.Module.Blocks("moved") {
			within := scope.Path.Path()
			from, to := source.ParsePath(moved.Argument("from")), source.ParsePath(moved.Argument("to"))
			if !had[endsOf(moved)] && (!namesFixedKeys(anybody.base, slices.Concat(within, from), len(within), !to.Keyed()) ||
				!namesFixedKeys(anybody.head, slices.Concat(within, to), len(within), !from.Keyed())) {
				return ErrUsersKeys
			}
		}
	}
	return nil
}
