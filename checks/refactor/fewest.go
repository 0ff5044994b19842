package refactor

import (
	"slices"

	"steadyplan/checks/addrs"
)

// proposedMove is a move between full addresses, before it is given a module to live in.
type proposedMove struct {
	from, to addrs.Path
	// objects are the indexes of those that it takes along.
	objects []int
}

func (l proposedMove) asMove() *move { return &move{statement: statement{from: l.from, to: l.to}} }

// proposeMoves returns the moves that take each object from where it is to where it belongs.
// With broad set, whole modules and resources move at once where they can.
func (s *State) proposeMoves(at []addrs.Path, broad bool) []proposedMove {
	var moves []proposedMove
	// A module moves in one round, and what was also renamed inside it in the next.
	for {
		round := s.round(at, broad)
		if len(round) == 0 {
			return moves
		}
		for _, l := range round {
			for _, i := range l.objects {
				at[i] = l.asMove().apply(at[i])
			}
		}
		moves = append(moves, round...)
	}
}

func (s *State) round(at []addrs.Path, broad bool) []proposedMove {
	var moves []proposedMove
	var inside map[string][]int
	taken, refused := map[int]bool{}, map[[2]string]bool{}
	for _, i := range s.misplaced(at) {
		if taken[i] {
			continue
		}
		object := s.Objects[i]
		chosen := proposedMove{from: at[i], to: object.Want, objects: []int{i}}
		if broad && inside == nil {
			inside = contents(at)
		}
		for _, wide := range widerMoves(at[i], object.Want) {
			id := [2]string{wide.from.String(), wide.to.String()}
			if !broad || refused[id] {
				continue
			}
			suffix := ""
			if wide.asMove().whole() {
				suffix = "*"
			}
			wide.objects = inside[id[0]+suffix]
			if len(inside[id[1]+suffix]) == 0 && !slices.ContainsFunc(wide.objects, func(i int) bool { return taken[i] }) && s.suits(wide, at) {
				chosen = wide
				break
			}
			refused[id] = true
		}
		for _, moved := range chosen.objects {
			taken[moved] = true
		}
		moves = append(moves, chosen)
	}
	return moves
}

// misplaced returns the objects that have yet to move, first those whose whole module may move with them.
func (s *State) misplaced(at []addrs.Path) []int {
	var objects []int
	for i, object := range s.Objects {
		if object.Want != nil && !slices.Equal(at[i], object.Want) {
			objects = append(objects, i)
		}
	}
	slices.SortStableFunc(objects, func(a, b int) int {
		return sharedEnd(at[b], s.Objects[b].Want) - sharedEnd(at[a], s.Objects[a].Want)
	})
	return objects
}

// sharedEnd counts the last steps that two paths have in common, short of either's first.
func sharedEnd(from, to addrs.Path) int {
	shared := 0
	for shared < min(len(from), len(to))-1 && from[len(from)-1-shared] == to[len(to)-1-shared] {
		shared++
	}
	return shared
}

// contents lists the objects in each instance and, marked with a star, in each block.
func contents(at []addrs.Path) map[string][]int {
	inside := map[string][]int{}
	for i, path := range at {
		for depth := range path {
			instance, block := path[:depth+1].String(), path[:depth+1].WithKey(addrs.Key{}).String()+"*"
			inside[instance], inside[block] = append(inside[instance], i), append(inside[block], i)
		}
	}
	return inside
}

// widerMoves returns the moves of enclosing blocks and modules that would take an object to its place, widest first.
func widerMoves(from, to addrs.Path) []proposedMove {
	var wider []proposedMove
	add := func(from, to addrs.Path) {
		if from.Last().Key == to.Last().Key {
			wider = append(wider, proposedMove{from: from.WithKey(addrs.Key{}), to: to.WithKey(addrs.Key{})})
		}
		if _, call := from.Last().Call(); call {
			wider = append(wider, proposedMove{from: from, to: to})
		}
	}
	for shared := sharedEnd(from, to); shared >= 0; shared-- {
		add(from[:len(from)-shared], to[:len(to)-shared])
	}
	return wider
}

// suits reports whether a wide move is right for everything that it takes along.
func (s *State) suits(wide proposedMove, at []addrs.Path) bool {
	m := wide.asMove()
	if s.declares(wide.from, m.whole()) {
		return false
	}
	_, isModule := wide.from.Last().Call()
	settled, strays := 0, 0
	for _, i := range wide.objects {
		switch landing, want := m.apply(at[i]), s.Objects[i].Want; {
		case slices.Equal(landing, want):
			settled++
		case want == nil && s.takesIn(landing):
			if s.declares(landing, false) {
				strays++
			}
		case isModule && len(want) > len(wide.to) && slices.Equal(want[:len(wide.to)], landing[:len(wide.to)]) && !s.declares(landing, false):
			// It is in the right module, and moves on from there.
		default:
			return false
		}
	}
	return settled > strays
}
