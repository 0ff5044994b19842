package refactor

import (
	"errors"
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// Object is one resource instance in a state.
type Object struct {
	Change *plan.Change
	// State is its address before any move, and Planned the one that the plan gave it.
	State, Planned addrs.Path
	// Want is where it belongs. It is nil for an object that is to be destroyed.
	Want addrs.Path
	// Forget is set for one that is to be dropped from the state instead.
	Forget bool
}

// State is one plan's objects, and the configuration that they have to fit.
type State struct {
	// Root is the configuration, with whatever else the fix edits.
	Root    *source.Root
	Objects []Object
	// Instances are those that Root declares, and Vacant those among them that no object is meant for.
	Instances, Vacant []addrs.Path

	declared, vacant map[string]bool
}

// The ways in which moved blocks can fail. Their texts finish the sentence "No fix is offered:".
var (
	errCycle     = errors.New("the moves would form a cycle with the moved blocks that are there")
	errAmbiguous = errors.New("the moves would contradict another moved block, or those that another plan of this root needs")
	errDeclared  = errors.New("an address that has to be vacated is still declared, and Terraform refuses to move from there")
	errOccupied  = errors.New("an address is occupied by another object, and Terraform skips a move to there")
	errMisplaced = errors.New("no set of moved blocks puts every object in its place, in every plan of this root")
)

// Check reports whether the moved blocks in the state's configuration are valid, and take every object where it belongs.
func Check(s *State) error { return s.check(movesIn(s.Root, written)) }

// Replays reports whether the moved blocks in the source do to the state what they did in the plan.
// It passes over the objects for which concerned is false.
func Replays(s *State, concerned func(Object) bool) bool {
	result := s.execute(movesIn(s.Root, written))
	for i, object := range s.Objects {
		if at := result.results[i].at; concerned(object) && !slices.Equal(at, object.Planned) &&
			!result.implied(at, object.Planned) && !s.movedUnseen(object) {
			return false
		}
	}
	return true
}

// movedUnseen reports whether the blocks of a module whose text is not here may have moved the object.
func (s *State) movedUnseen(object Object) bool {
	if slices.Equal(object.State, object.Planned) {
		return false
	}
	call := s.Root.Unseen(object.Planned)
	return call > 0 && len(object.State) > call && slices.Equal(object.State[:call], object.Planned[:call])
}

func (s *State) index() {
	if s.declared != nil {
		return
	}
	s.declared, s.vacant = map[string]bool{}, map[string]bool{}
	for _, instance := range s.Instances {
		for i := range instance {
			s.declared[instance[:i+1].String()] = true
			s.declared[instance[:i+1].WithKey(addrs.Key{}).String()+"*"] = true
		}
	}
	for _, instance := range s.Vacant {
		s.vacant[instance.String()] = true
	}
}

// declares reports whether the configuration has the instance or, for whole, the block, with however few instances.
func (s *State) declares(at addrs.Path, whole bool) bool {
	s.index()
	switch blocks := s.Root.Blocks(at); {
	case whole:
		return s.declared[at.String()+"*"] || len(blocks) == len(at)
	case s.declared[at.String()]:
		return true
	case len(blocks) < len(at):
		return false
	default:
		// A module instance with no resources leaves no trace in a plan.
		_, call := at.Last().Call()
		return call && at.Last().Key.IsZero() && blocks[len(at)-1].Repetition() == nil
	}
}

// takesIn reports whether an object without a place may end at the address, when its block or module is moved as a whole.
// Under a name that is what would have happened without the renaming; at an index it would become some other object.
func (s *State) takesIn(at addrs.Path) bool {
	if s.index(); !s.declared[at.String()] {
		return true
	}
	_, indexed := at.Last().Key.Index()
	blocks := s.Root.Blocks(at)
	return s.vacant[at.String()] && !indexed && (len(blocks) < len(at) || !blocks[len(at)-1].MaySet("prevent_destroy"))
}

func (s *State) check(moves []*move) error {
	result := s.execute(moves)
	if !result.acyclic {
		return errCycle
	}
	for _, m := range moves {
		if len(ambiguousWith(m, result)) > 0 {
			return errAmbiguous
		}
		if s.stillDeclares(m) {
			return errDeclared
		}
	}
	for i, object := range s.Objects {
		if j := result.results[i]; !s.arrives(object, j.at, result) {
			if len(j.blocked) > 0 {
				return errOccupied
			}
			return errMisplaced
		}
	}
	return s.checkRemoved(result)
}

func (s *State) arrives(object Object, at addrs.Path, result outcome) bool {
	if object.Want != nil {
		return slices.Equal(at, object.Want) || slices.Equal(at, object.State) &&
			(result.implied(at, object.Want) || slices.Equal(object.Want, object.Planned) && s.movedUnseen(object))
	}
	if s.index(); slices.Equal(at, object.State) {
		return !s.declared[at.String()] && (!s.declared[object.Planned.String()] || !result.implied(at, object.Planned))
	}
	return s.takesIn(at)
}

// ambiguousWith returns the moves that share one end with m and not the other.
func ambiguousWith(m *move, result outcome) []*move {
	var found []*move
	differs := func(end func(*move) addrs.Path) func(*move, bool) {
		return func(other *move, same bool) {
			if same && other != m && !sameEnd(m.pattern(end(m)), other.pattern(end(other))) {
				found = append(found, other)
			}
		}
	}
	result.sources.containing(m.pattern(m.from), differs(toEnd))
	result.targets.containing(m.pattern(m.to), differs(fromEnd))
	return found
}

func sameEnd(a, b pattern) bool {
	return slices.EqualFunc(a, b, func(a, b patternStep) bool { return a.Name == b.Name && (a.any || b.any || a.Key == b.Key) })
}

// stillDeclares reports whether the move's source exists in some instance of its module.
func (s *State) stillDeclares(m *move) bool {
	if len(m.within) == 0 {
		return s.declares(m.from, m.whole())
	}
	seen := map[string]bool{}
	for _, instance := range s.Instances {
		if len(instance) <= len(m.within) {
			continue
		}
		module := instance[:len(m.within)]
		if !slices.EqualFunc(module, m.within, func(a, b addrs.Step) bool { return a.Name == b.Name }) || seen[module.String()] {
			continue
		}
		if seen[module.String()] = true; s.declares(slices.Concat(module, m.from), m.whole()) {
			return true
		}
	}
	return false
}
