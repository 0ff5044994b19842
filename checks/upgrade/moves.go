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
	changes, err := refactor.Solve(refactor.Problem{States: c.states(c.head.Repo, loss), Base: c.base.Repo, Planned: func(string) bool { return false }})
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

// states says, for each user, that what is kept today stays so, and that the loss's objects reach their heirs. The loss may be nil.
func (c *Comparison) states(repo *source.Repo, loss *Loss) []*refactor.State {
	var states []*refactor.State
	for _, u := range c.users() {
		state, wanted := &refactor.State{Root: u.head, Instances: pathsOf(u.declared)}, map[string]bool{}
		if repo != c.head.Repo {
			state.Root = u.in(repo)
		}
		add := func(f *fate, want addrs.Path) {
			state.Objects, wanted[want.String()] = append(state.Objects, refactor.Object{State: f.old.at, Planned: f.at, Want: want}), true
		}
		for _, f := range u.fates {
			if !f.lost() && (loss == nil || loss.Moved == nil) {
				add(f, f.at)
			}
		}
		for i := 0; loss != nil && i < len(loss.fates); i++ {
			if f := loss.fates[i]; f.user == u && f.heir != nil {
				add(f, f.heir.at)
			}
		}
		state.Vacant = slices.DeleteFunc(pathsOf(u.declared), func(at addrs.Path) bool { return wanted[at.String()] })
		states = append(states, state)
	}
	return states
}

// Check fails unless the moved blocks of an edited head are valid for every made-up user, leave the objects that are
// kept today where they are, and save those of the loss, which may be nil.
func (c *Comparison) Check(edited *source.Repo, loss *Loss) error {
	for _, state := range c.states(edited, loss) {
		if err := refactor.Check(state); err != nil {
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
