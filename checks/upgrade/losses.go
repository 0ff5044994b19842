package upgrade

import (
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/refactor"
	"steadyplan/checks/source"
)

// Loss is a resource or call whose objects the head has no address for, so that they are destroyed.
type Loss struct {
	// Dir is the folder of its module, and Name what a reference calls it there.
	Dir, Name string
	// Old is its block in the base, which is nil where a moved block leads to a name that never was.
	// New is the block that takes its place, or nil.
	Old, New *source.Block
	// Moves are those that one made-up user needs, from the module under review.
	Moves []Move
	// Contested is set when there are new blocks that it may have become, and none stands out.
	Contested bool
	// Moved is the base's moved block that the head lacks, if that is the cause.
	Moved *source.Block

	fates []*fate
}

// Move takes a resource or call from one address to another.
type Move struct{ From, To addrs.Path }

// Losses returns what users lose to a change of address.
func (c *Comparison) Losses() []*Loss {
	var losses []*Loss
	byBlock, counts := map[[2]string]*Loss{}, map[*Loss]bool{}
	c.firstFates(func(f *fate, first bool) {
		if !f.lost() {
			return
		}
		id := [2]string{f.user.head.Scope(f.at[:f.missing].Modules()).Module.Dir, f.at[f.missing].Name}
		if byBlock[id] == nil {
			byBlock[id] = &Loss{Dir: id[0], Name: id[1]}
			losses = append(losses, byBlock[id])
		}
		loss := byBlock[id]
		loss.fates = append(loss.fates, f)
		// That an unusual mix of inputs no longer makes an object says little: the mix may never have worked.
		counts[loss] = counts[loss] || first || f.heir != nil && !f.old.supposed
	})
	losses = slices.DeleteFunc(losses, func(loss *Loss) bool { return !counts[loss] })
	for _, loss := range losses {
		loss.describe()
	}
	return append(losses, c.droppedMoves()...)
}

func (l *Loss) describe() {
	first := l.fates[0]
	if at := slices.IndexFunc(l.fates, func(f *fate) bool { return f.heir != nil }); at >= 0 {
		first = l.fates[at]
	}
	if module := first.user.base.Repo.Module(l.Dir); module != nil {
		l.Old = module.Block(l.Name)
	}
	l.New = first.user.head.Scope(first.at[:first.missing].Modules()).Module.Block(l.Name)
	for _, f := range l.fates {
		l.Contested = l.Contested || f.contested && first.heir == nil
		if f.user != first.user || f.heir == nil {
			continue
		}
		move := Move{f.at, f.heir.at}
		for len(move.From) > f.missing+1 && len(move.To) > 1 && move.From.Last() == move.To.Last() {
			move = Move{move.From[:len(move.From)-1], move.To[:len(move.To)-1]}
		}
		if !slices.ContainsFunc(l.Moves, func(other Move) bool { return slices.Equal(other.From, move.From) }) {
			l.Moves = append(l.Moves, move)
		}
	}
	if len(l.Moves) > 0 {
		blocks := first.user.head.Blocks(l.Moves[0].To)
		l.New = blocks[min(first.missing, len(blocks)-1)]
	}
}

// droppedMoves finds the moved blocks without which a user who skipped a release loses an object.
func (c *Comparison) droppedMoves() []*Loss {
	var losses []*Loss
	anybody, seen := c.users()[len(c.users())-1], map[*source.Block]bool{}
	for scope := range anybody.base.Modules() {
		kept := map[[2]string]bool{}
		for _, moved := range anybody.head.Repo.Module(scope.Module.Dir).Blocks("moved") {
			kept[endsOf(moved)] = true
		}
		for _, moved := range scope.Module.Blocks("moved") {
			if kept[endsOf(moved)] || seen[moved] {
				continue
			}
			seen[moved] = true
			if loss := anybody.without(scope, moved); loss != nil {
				losses = append(losses, loss)
			}
		}
	}
	return losses
}

func endsOf(moved *source.Block) [2]string {
	return [2]string{source.ParsePath(moved.Argument("from")).String(), source.ParsePath(moved.Argument("to")).String()}
}

// without follows an object from the source of one of the base's moved blocks, in the module that holds the block.
func (u *user) without(scope *source.Scope, moved *source.Block) *Loss {
	from, to := source.ParsePath(moved.Argument("from")), source.ParsePath(moved.Argument("to"))
	head := u.head.Scope(scope.Path)
	if from == nil || to == nil || head == nil {
		return nil
	}
	// Whatever the target holds today stands for what the source held then.
	within := scope.Path.Path()
	target, whole := slices.Concat(within, to), from.Last().Key.IsZero() && to.Last().Key.IsZero()
	for _, at := range u.objectsAt(target, whole) {
		old := slices.Concat(at[:len(within)], from, at[len(target):])
		if whole {
			old[len(within)+len(from)-1].Key = at[len(target)-1].Key
		}
		want := refactor.Landings(u.head, []addrs.Path{refactor.Landings(u.base, []addrs.Path{at})[0].At})[0].At
		landing := refactor.Landings(u.head, []addrs.Path{old})[0]
		missing := missingStep(u.head, landing.At, true)
		if missingStep(u.head, want, true) >= 0 || missing < 0 || landing.Forgotten {
			continue
		}
		return &Loss{
			Dir: scope.Module.Dir, Name: from.String(), Moved: moved, Moves: []Move{{from, to}},
			New:   u.head.Blocks(want)[min(len(within), len(u.head.Blocks(want))-1)],
			fates: []*fate{{user: u, old: &object{at: old}, at: landing.At, missing: missing, heir: &object{at: want}}},
		}
	}
	return nil
}

// objectsAt returns addresses of objects at the end of a move in the base, with the keys that the calls on the way need.
func (u *user) objectsAt(end addrs.Path, whole bool) []addrs.Path {
	var found []addrs.Path
	for _, f := range u.fates {
		if at := slices.Clone(f.old.at); len(at) >= len(end) && at[:len(end)].Config() == end.Config() {
			for i, step := range end {
				if !step.Key.IsZero() || i == len(end)-1 && !whole {
					at[i].Key = step.Key
				}
			}
			found = append(found, at)
		}
	}
	if _, isCall := end.Last().Call(); len(found) == 0 && isCall {
		return []addrs.Path{append(slices.Clip(end), unseen)}
	} else if len(found) == 0 {
		return []addrs.Path{end} // It moves on from there, or lies in a downloaded module.
	}
	return found
}
