package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// The bounds that keep the work in step with the number of plans.
const (
	// A name that more roots than mostHolders give up says nothing about any of them.
	mostHolders = 32
	// mostSources is how many other roots one plan is compared with.
	mostSources = 16
)

// Side is one plan of a review. Either root may be nil.
type Side struct {
	Plan       *plan.Plan
	Head, Base *source.Root
	Matches    *Result

	leaving  []*plan.Change
	settings map[string]settings
	accounts map[string]string
}

// Transfer is an object that one plan destroys or forgets, and that a plan creates or imports where no moved block can take it:
// in another state, or under another type.
type Transfer struct {
	Pair
	From, To *Side
	// Certain is false where the plans do not rule out a namesake or a lookalike.
	Certain bool
}

// Across finds the transfers among the plans, and enters them in each side's Matches: an object that is certain to live on
// is no longer Destroyed. A change of type that a moved block can make becomes one of the Pairs, and is no transfer.
func Across(sides []*Side) []Transfer {
	var transfers []Transfer
	for _, side := range sides {
		side.leaving = slices.DeleteFunc(slices.Clone(side.Plan.Changes), func(change *plan.Change) bool { return !side.gives(change) })
		transfers = append(transfers, side.retype()...)
	}
	if len(sides) < 2 {
		return transfers
	}
	holders, labels := indexLeaving(sides), map[[2]string]bool{}
	if len(holders) == 0 {
		return transfers
	}
	for _, side := range sides {
		labels[[2]string{side.Plan.Root, side.Plan.Label}] = true
	}
	var crossings []crossing
	for _, to := range sides {
		for _, from := range to.sourcesAmong(holders, labels) {
			crossings = append(crossings, cross(from, to))
		}
	}
	return append(transfers, enter(crossings)...)
}

// gives reports whether the plan lets go of an object for good.
func (s *Side) gives(change *plan.Change) bool {
	return !change.Address.Data && change.Deposed == "" && change.Before.IsObject() && s.Plan.Incomplete != "destroy" &&
		(change.Actions.Forget() || change.Actions.Delete() && s.Matches.Destroyed(change))
}

// takes reports whether the plan brings in an object that is none of its own.
func (s *Side) takes(change *plan.Change) bool {
	return !change.Address.Data && (change.Importing || change.Actions.Create() && s.Matches.MovedFrom(change) == nil)
}

// Leaving returns the objects that the plan destroys or forgets, and that Across has not found again.
func (s *Side) Leaving() []*plan.Change { return s.leaving }

// Spare notes that an object lives on elsewhere.
func (s *Side) Spare(old *plan.Change) {
	if s.Matches.spared == nil {
		s.Matches.spared = map[*plan.Change]bool{}
	}
	s.Matches.spared[old] = s.Matches.spared[old] || old.Deletes()
}

// handle is what an object is looked up by: its names, or else what its block is called.
func handle(change *plan.Change, object plan.Value) (text string, named bool) {
	var names strings.Builder
	for _, path := range provider.For(change.Address.Type).Names {
		name, _ := object.At(path).Scalar()
		names.WriteString(provider.Stem(name))
	}
	return provider.Family(change.Address.Type) + "\x00" + cmp.Or(names.String(), change.Address.Name), names.Len() > 0
}

func indexLeaving(sides []*Side) map[string][]*Side {
	holders := map[string][]*Side{}
	for _, side := range sides {
		if len(side.leaving) == 0 {
			continue
		}
		// What a root both destroys and creates is being replaced there.
		seen := map[string]bool{}
		for _, change := range side.Plan.Changes {
			if side.takes(change) {
				key, named := handle(change, change.After)
				seen[key] = named
			}
		}
		for _, old := range side.leaving {
			own, _ := handle(old, old.Before)
			if seen[own] {
				continue
			}
			// The other plan may not know the name yet.
			unnamed, _ := handle(old, plan.Value{})
			for _, key := range []string{own, unnamed, identity(old), labelOf(old, old.Before)} {
				if list := holders[key]; key != "" && (len(list) == 0 || list[len(list)-1] != side) {
					holders[key] = append(list, side)
				}
			}
		}
	}
	return holders
}

func labelOf(change *plan.Change, object plan.Value) string {
	if label, _ := object.At("tags.Name").Scalar(); label != "" {
		return change.Address.Type + "\x01" + label
	}
	return ""
}

// identity is equal for an object in one state and its import into another. It is "" for one without an id.
func identity(change *plan.Change) string {
	if id, _ := change.Before.Attr("id").Scalar(); id != "" {
		return provider.Family(change.Address.Type) + "\x02" + id
	}
	return ""
}

// sourcesAmong returns the other roots that give up something like what this plan takes in, the likeliest first.
func (s *Side) sourcesAmong(holders map[string][]*Side, labels map[[2]string]bool) []*Side {
	shared, order := map[*Side]int{}, map[*Side]int{}
	for _, change := range s.Plan.Changes {
		if !s.takes(change) {
			continue
		}
		own, _ := handle(change, change.After)
		if hasHiddenName(change, change.After) {
			own, _ = handle(change, plan.Value{})
		}
		for _, key := range []string{own, identity(change), labelOf(change, change.After)} {
			if len(holders[key]) > mostHolders {
				continue
			}
			for _, from := range holders[key] {
				if shared[from]++; shared[from] == 1 {
					order[from] = len(order)
				}
			}
		}
	}
	sources := slices.DeleteFunc(slices.Collect(maps.Keys(shared)), func(from *Side) bool {
		ours, theirs := s.Plan, from.Plan
		// The workspaces of one root hand nothing to each other, and one of another root goes with its own kind.
		return from == s || ours.Root == theirs.Root && ours.Root != "" ||
			ours.Label != theirs.Label && (labels[[2]string{ours.Root, theirs.Label}] || labels[[2]string{theirs.Root, ours.Label}])
	})
	slices.SortFunc(sources, func(a, b *Side) int { return cmp.Or(shared[b]-shared[a], order[a]-order[b]) })
	return sources[:min(len(sources), mostSources)]
}

// crossing is what one plan hands to another.
type crossing struct {
	to        *Side
	transfers []Transfer
	// spared are replaced in the receiving plan only for want of those objects.
	spared []*plan.Change
}

// cross pairs what one root gives up with what another takes in.
func cross(from, to *Side) crossing {
	found, spared := pairJointly(from, to)
	// A hidden name passes for any other, so only its block's name speaks for it.
	found = slices.DeleteFunc(found, func(f likeness) bool {
		return f.hidden && (!sameName(f.Pair) || !hasHiddenName(f.New, f.New.After))
	})
	found = append(found, pairImported(from, to)...)
	c, places, anchored := crossing{to: to}, newPlaces(from, to), false
	found = slices.DeleteFunc(found, func(f likeness) bool { return places.compare(f.Pair) == Elsewhere })
	// What exists only in a state has no place, and goes along with what has one.
	if !slices.ContainsFunc(found, func(f likeness) bool { return f.strong || !provider.For(f.New.Address.Type).Generated }) {
		return c
	}
	siblings := shareAnAddress(from, to)
	for _, f := range found {
		// In one environment an object may go while its like comes to another.
		handed := f.pasted && (f.Old.Actions.Forget() || !siblings && f.Old.Reason == tfjson.ActionReasonDeleteBecauseNoResourceConfig)
		anchored = anchored || (f.strong || handed) && !f.hidden && places.compare(f.Pair) == SamePlace
	}
	for _, f := range found {
		// What has no name of its own is known by the company that it moves in.
		if f.strong || sameName(f.Pair) || f.linked && anchored {
			_, blind := from.unpacked(f.Old)
			certain := anchored && !f.hidden && places.compare(f.Pair) == SamePlace && (!blind || f.New.Importing || isPasted(from, to, f.Pair))
			c.transfers = append(c.transfers, Transfer{f.Pair, from, to, certain})
		}
	}
	if anchored {
		c.spared = spared
	}
	return c
}

// shareAnAddress reports whether both roots keep an object at one address, as the environments of one design do.
func shareAnAddress(from, to *Side) bool {
	kept := map[string]bool{}
	for _, change := range from.Plan.Changes {
		kept[change.Address.String()] = change.Stays() && !change.Address.Data
	}
	return slices.ContainsFunc(to.Plan.Changes, func(change *plan.Change) bool { return change.Stays() && kept[change.Address.String()] })
}

// enter keeps one transfer for each old object, and doubts those that have a rival.
func enter(crossings []crossing) []Transfer {
	claims := map[*plan.Change]int{}
	for _, c := range crossings {
		for _, t := range c.transfers {
			if t.Certain {
				claims[t.Old]++
				claims[t.New]++
			}
		}
	}
	var transfers []Transfer
	entered, givers := map[*plan.Change]bool{}, map[*Side]bool{}
	for _, c := range crossings {
		whole := true
		for _, t := range c.transfers {
			if entered[t.Old] || !t.Certain && claims[t.Old]+claims[t.New] > 0 {
				whole = false
				continue
			}
			if t.Certain = t.Certain && claims[t.Old] == 1 && claims[t.New] == 1; t.Certain {
				t.From.Spare(t.Old)
			}
			transfers, entered[t.Old], givers[t.From], whole = append(transfers, t), true, true, whole && t.Certain
		}
		for i := 0; whole && i < len(c.spared); i++ {
			c.to.Spare(c.spared[i])
		}
	}
	for side := range givers {
		side.leaving = slices.DeleteFunc(side.leaving, func(old *plan.Change) bool { return entered[old] })
	}
	return transfers
}

// Prerequisites returns the changes that leave unknown an attribute which replaces the object. Unless they are saved too,
// importing it would only have it replaced.
func (r *Result) Prerequisites(change *plan.Change) []*plan.Change {
	var all []*plan.Change
	for _, path := range provider.For(change.Address.Type).Forcing {
		if isUnknownAt(change.After, path) {
			all = append(all, r.Sources(change, path)...)
		}
	}
	return slices.DeleteFunc(all, func(parent *plan.Change) bool { return !parent.Creates() && !parent.Address.Data || r.spared[parent] })
}
