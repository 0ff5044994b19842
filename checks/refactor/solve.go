package refactor

import (
	"cmp"
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// Problem asks for the moved blocks that serve several states at once.
type Problem struct {
	States []*State
	// Base tells the blocks that this change adds from older ones. It may be nil.
	Base *source.Repo
	// Planned reports whether the states are all that use the module in a folder.
	Planned func(dir string) bool
}

// strategy is one way to go about it. Each is tried on a model of Terraform's rules, and the first that holds is kept.
type strategy struct {
	// broad moves whole modules and resources; inward writes a block in the module that it is about, and not in the root.
	broad, inward bool
	// sweeping gives up every block that took a misplaced object anywhere, and not only those that are plainly wrong.
	sweeping bool
}

var strategies = []strategy{
	{broad: true, inward: true}, {broad: true}, {}, {broad: true, inward: true, sweeping: true}, {sweeping: true},
}

// Solve returns the changes to moved blocks after which every object is where it belongs.
func Solve(problem Problem) ([]Change, error) {
	var first error
	for _, way := range strategies {
		s := &solver{Problem: problem, strategy: way, dropped: map[identity]*revision{}, added: map[identity]*revision{}, addedIn: map[string][]statement{}, lastMoved: map[string]*source.Block{}}
		err := s.solve()
		if err == nil {
			return s.changes(), nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

// revision is a statement to add or to drop, and the objects for whose sake.
type revision struct {
	statement
	objects []*Object
}

type solver struct {
	Problem
	strategy
	dropped, added       map[identity]*revision
	droppings, additions []*revision
	lastMoved            map[string]*source.Block
	addedIn              map[string][]statement
	older                map[string]map[identity]bool
}

func (s *solver) solve() error {
	for _, state := range s.States {
		s.dropWrong(state)
	}
	for _, state := range s.States {
		if err := s.addMissing(state); err != nil {
			return err
		}
	}
	for _, state := range s.States {
		s.dropAmbiguous(state)
	}
	for _, state := range s.States {
		if err := state.check(movesIn(state.Root, s.revised)); err != nil {
			return err
		}
	}
	return nil
}

func (s *solver) kept(scope *source.Scope) []statement {
	return slices.DeleteFunc(written(scope), func(each statement) bool { return s.dropped[each.identity()] != nil })
}

func (s *solver) revised(scope *source.Scope) []statement {
	statements := s.kept(scope)
	dirs := []string{scope.Module.Dir}
	if scope.Parent == nil && scope.Root.Home != scope.Module.Dir {
		dirs = append(dirs, scope.Root.Home)
	}
	for _, dir := range dirs {
		statements = append(statements, s.addedIn[dir]...)
	}
	return statements
}

// dropWrong gives up the blocks that Terraform skips for a misplaced object, and new ones that end at a wrong address.
// An older block may have been applied elsewhere, so the object moves on from its target instead.
func (s *solver) dropWrong(state *State) {
	result := state.execute(movesIn(state.Root, written))
	for i, j := range result.results {
		object := &state.Objects[i]
		if state.arrives(*object, j.at, result) {
			continue
		}
		for _, m := range j.blocked {
			s.drop(m.statement, object)
		}
		for n, m := range j.hops {
			final := n == len(j.hops)-1
			if s.sweeping || final && s.isNew(m.statement) && (!m.whole() || !state.declares(slices.Concat(j.at[:len(m.within)], m.to), true)) {
				s.drop(m.statement, object)
			}
		}
	}
}

func (s *solver) addMissing(state *State) error {
	result := state.execute(movesIn(state.Root, s.kept))
	at := make([]addrs.Path, len(state.Objects))
	// Naming a resource in a block ends the move that Terraform would have made for it unasked.
	named := map[string]bool{}
	for i, object := range state.Objects {
		if at[i] = result.results[i].at; object.Want != nil && !state.arrives(object, at[i], result) {
			named[at[i].Config()], named[object.Want.Config()] = true, true
		}
	}
	for i, object := range state.Objects {
		switch {
		case object.Want != nil && !named[at[i].Config()] && state.arrives(object, at[i], result):
			at[i] = object.Want
		case slices.Equal(at[i], object.State) && state.movedUnseen(object):
			at[i] = object.Planned
		}
	}
	for _, l := range state.proposeMoves(at, s.broad) {
		if err := mayMove(state.Root, l.from, l.to); err != nil {
			return err
		}
		proposal := s.place(state.Root, l)
		if s.added[proposal.identity()] == nil {
			s.addedIn[proposal.dir] = append(s.addedIn[proposal.dir], proposal)
		}
		addition := note(s.added, &s.additions, proposal)
		for _, i := range l.objects {
			addition.objects = append(addition.objects, &state.Objects[i])
		}
	}
	return nil
}

// dropAmbiguous gives up the written blocks that share an end with a new one, such as one with a mistyped source.
func (s *solver) dropAmbiguous(state *State) {
	moves := movesIn(state.Root, s.revised)
	result := outcome{sources: indexBy(moves, fromEnd), targets: indexBy(moves, toEnd)}
	for _, m := range moves {
		if m.block != nil {
			continue
		}
		for _, other := range ambiguousWith(m, result) {
			s.drop(other.statement, s.added[m.identity()].objects...)
		}
	}
}

func (s *solver) drop(old statement, objects ...*Object) {
	if old.block != nil && old.block.Editable() && (s.isNew(old) || s.Planned(old.dir)) {
		dropping := note(s.dropped, &s.droppings, old)
		dropping.objects = append(dropping.objects, objects...)
	}
}

func note(known map[identity]*revision, ordered *[]*revision, s statement) *revision {
	id := s.identity()
	if known[id] == nil {
		known[id] = &revision{statement: s}
		*ordered = append(*ordered, known[id])
	}
	return known[id]
}

// isNew reports whether no state can have been through the block.
func (s *solver) isNew(old statement) bool {
	dir := old.dir
	if s.Base == nil {
		return s.Planned(dir)
	}
	if s.older == nil {
		s.older = map[string]map[identity]bool{}
	}
	if s.older[dir] == nil {
		s.older[dir] = map[identity]bool{}
		for _, old := range statementsOf(s.Base.Module(dir)) {
			s.older[dir][old.identity()] = true
		}
	}
	return !s.older[dir][old.identity()]
}
