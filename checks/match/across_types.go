package match

import (
	"slices"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// retype finds the objects that stay in the side's state under another type, or that it imports a second time.
func (s *Side) retype() []Transfer {
	if len(s.leaving) == 0 {
		return nil
	}
	found, spared := pairJointly(s, s)
	all := len(found)
	found = slices.DeleteFunc(found, func(f likeness) bool {
		if provider.For(f.New.Address.Type).Generated {
			return !s.sameTask(f)
		}
		return !f.strong && !f.linked && !sameName(f.Pair)
	})
	for i := 0; len(found) == all && i < len(spared); i++ {
		s.Spare(spared[i])
	}
	places := newPlaces(s, s)
	for _, f := range pairImported(s, s) {
		if places.compare(f.Pair) == SamePlace {
			found = append(found, f)
		}
	}
	if len(found) == 0 {
		return nil
	}
	r := s.Matches
	if r.movedTo == nil {
		r.movedTo, r.movedFrom = map[*plan.Change]*plan.Change{}, map[*plan.Change]*plan.Change{}
	}
	var transfers []Transfer
	paired := map[*plan.Change]bool{}
	for _, f := range found {
		if paired[f.Old] = true; f.Old.Deletes() {
			r.movedTo[f.Old], r.movedFrom[f.New] = f.New, f.Old
		}
		since := provider.MovesSince(f.Old.Address.Type, f.New.Address.Type, s.Plan.OpenTofu)
		if since > 0 && s.Plan.AtLeast(1, since) && f.Old.Deletes() && !f.New.Importing {
			r.Pairs = append(r.Pairs, f.Pair)
		} else {
			transfers = append(transfers, Transfer{f.Pair, s, s, true})
		}
	}
	slices.SortStableFunc(r.Pairs, func(a, b Pair) int { return a.Old.StateAddress().Compare(b.Old.StateAddress()) })
	s.leaving = slices.DeleteFunc(s.leaving, func(old *plan.Change) bool { return paired[old] })
	return transfers
}

// sameTask reports whether a terraform_data stands for a null_resource, and would not be replaced once it is moved.
// Many have the same triggers, and a move onto another task would keep that from ever running.
func (s *Side) sameTask(f likeness) bool {
	was, is := s.Base.Block(f.Old.StateAddress()), s.Head.Block(f.New.Address)
	inPlace := sameName(f.Pair) && slices.Equal(f.Old.Address.Module, f.New.Address.Module)
	if !inPlace && (!f.strong && !f.linked && !sameName(f.Pair) || was == nil || is == nil || provisioners(was) == "" || provisioners(was) != provisioners(is)) {
		return false
	}
	// The move gives an object of strings. Anything else, even a map of the same strings, is a change.
	triggers := f.New.After.Attr("triggers_replace")
	if !triggers.HasUnknown() && !identical(f.Old.Before.Attr("triggers").Raw(), triggers.Raw()) {
		return false
	}
	if is == nil || is.Argument("triggers_replace") == nil {
		return true
	}
	scope := s.Head.Scope(f.New.Address.Module)
	return !scope.Eval(is.Argument("triggers_replace"), scope.Instance(is, f.New.Address.Key)).Type().IsMapType()
}

func provisioners(block *source.Block) (text string) {
	for _, provisioner := range block.Nested("provisioner") {
		text += block.File.Text(provisioner.Range())
	}
	return text
}
