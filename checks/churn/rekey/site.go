package rekey

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// siteID names one instance of a module in one world.
type siteID struct {
	world  *World
	module string
}

// site is a family in one instance of its module.
type site struct {
	world *World
	scope *source.Scope

	// next takes the key that an object has to the one that its element has now. taken holds the values of next.
	next  map[addrs.Key]addrs.Key
	taken map[addrs.Key]bool

	// The rest is set for a conversion. The slices are in list order.
	instanceKeys []addrs.Key
	indexes      map[addrs.Key]int
	elements     []cty.Value
	keys         []string
	// former holds the base's elements by key, where the base is known and fits the state.
	former map[addrs.Key]cty.Value
}

// sitesOf finds the family in each world, with the shifts that the matcher saw there.
func sitesOf(f *RepeatGroup, worlds []*World) (map[siteID]*site, []*site) {
	byID := map[siteID]*site{}
	var ordered []*site
	at := func(w *World, module addrs.ModulePath) *site {
		id := siteID{w, module.String()}
		if byID[id] == nil {
			byID[id] = &site{world: w, scope: w.Head.Scope(module), next: map[addrs.Key]addrs.Key{}, taken: map[addrs.Key]bool{}}
		}
		return byID[id]
	}
	if len(f.Blocks) == 0 {
		return byID, nil
	}
	for _, w := range worlds {
		for _, scope := range w.Scopes(f.Blocks[0].Module.Dir) {
			ordered = append(ordered, at(w, scope.Path))
		}
		for _, pair := range w.Matches.Pairs {
			from, to := addrs.PathOf(pair.Old.Address), addrs.PathOf(pair.New.Address)
			if from.Config() != to.Config() {
				continue
			}
			for depth, block := range w.Head.Blocks(to) {
				if f.Has(block) {
					at(w, from[:depth].Modules()).next[from[depth].Key] = to[depth].Key
					at(w, to[:depth].Modules()).taken[to[depth].Key] = true
				}
			}
		}
	}
	return byID, ordered
}

// Follow returns the address in the head for an object that the matcher left unpaired: that to which its element went.
// It returns nil if another element has taken the object's place and its own is gone.
func Follow(w *World, rewrites []*Rewrite, at addrs.Path) addrs.Path {
	next := slices.Clone(at)
	for depth, block := range w.Head.Blocks(at) {
		for _, r := range rewrites {
			if !r.Group.Has(block) {
				continue
			}
			if s := r.sites[siteID{w, at[:depth].String()}]; s != nil {
				if key, shifted := s.next[at[depth].Key]; shifted {
					next[depth].Key = key
					continue
				}
			}
			if s := r.sites[siteID{w, next[:depth].String()}]; s != nil && s.taken[at[depth].Key] {
				return nil
			}
		}
	}
	return next
}

var errUnknownList = errors.New("the list is sensitive, or is not known from the source alone")

// load evaluates the list. It reports whether the family has any instance here.
func (s *site) load(f *RepeatGroup) (bool, error) {
	most := 0
	for _, member := range f.Blocks {
		instances, known := s.scope.Instances(member)
		if !known {
			return false, errUnknownList
		}
		most = max(most, len(instances))
	}
	if most == 0 {
		return false, nil
	}
	var ok bool
	s.instanceKeys, s.elements, ok = elementsOf(f, s.world.unapplied(s.scope))
	if !ok || len(s.instanceKeys) != most {
		return false, errUnknownList
	}
	s.indexes = make(map[addrs.Key]int, most)
	for i, slot := range s.instanceKeys {
		s.indexes[slot] = i
	}
	if base := s.world.Base.Scope(s.scope.Path); base != nil {
		s.loadFormer(f, base)
	}
	return true, nil
}

// loadFormer keeps the base's elements if they are as many as the objects in the state.
func (s *site) loadFormer(f *RepeatGroup, base *source.Scope) {
	slots, elements, ok := elementsOf(f, base)
	if !ok || len(slots) == 0 {
		return
	}
	former := make(map[addrs.Key]cty.Value, len(slots))
	for i, slot := range slots {
		if former[slot] = elements[i]; !s.held(f, slot) {
			return
		}
	}
	if !s.held(f, addrs.IndexKey(len(slots))) {
		s.former = former
	}
}

// held reports whether the state has an object of the family at the key.
func (s *site) held(f *RepeatGroup, key addrs.Key) bool {
	return slices.ContainsFunc(s.changes(f, key), func(change *plan.Change) bool { return !change.Before.IsNull() })
}

func (s *site) changes(f *RepeatGroup, key addrs.Key) []*plan.Change {
	var changes []*plan.Change
	for _, member := range f.Blocks {
		changes = append(changes, s.world.changesAt(pathIn(s.scope, member, key))...)
	}
	return changes
}

// elementsOf returns the family's present keys and the element for each.
func elementsOf(f *RepeatGroup, scope *source.Scope) (slots []addrs.Key, elements []cty.Value, ok bool) {
	r := repetitionOf(f.Blocks[0])
	value := scope.Eval(f.collection(), source.Instance{})
	if value.IsMarked() || !value.IsKnown() || value.IsNull() {
		return nil, nil, false
	}
	kind := value.Type()
	ordered, named := kind.IsListType() || kind.IsTupleType(), kind.IsMapType() || kind.IsObjectType()
	if byPlace := r.counted || r.unrolled; byPlace && !ordered || !byPlace && !named {
		return nil, nil, false
	}
	for key, element := range value.Elements() {
		slot := addrs.IndexKey(len(slots))
		if !r.counted {
			name, _ := scalarText(key)
			slot = addrs.NameKey(name)
		}
		slots, elements = append(slots, slot), append(elements, element)
	}
	return slots, elements, true
}

// learn follows the elements that the matcher said nothing about, by their keys in the base and the head.
func (s *site) learn(key keyShape) {
	if !s.keeps(key) {
		return
	}
	slotOf := make(map[string]addrs.Key, len(s.keys))
	for i, name := range s.keys {
		slotOf[name] = s.instanceKeys[i]
	}
	for old, element := range s.former {
		name, _ := key.of(element)
		_, known := s.next[old]
		if slot, survives := slotOf[name]; survives && !known && !s.taken[slot] {
			s.next[old], s.taken[slot] = slot, true
		}
	}
}

// keeps reports whether the key is unique in the base too, and stays with each element that is known to have moved.
func (s *site) keeps(key keyShape) bool {
	seen := map[string]bool{}
	for old, element := range s.former {
		was, ok := key.of(element)
		if !ok || seen[was] {
			return false
		}
		seen[was] = true
		if slot, shifted := s.next[old]; shifted {
			i, declared := s.indexes[slot]
			if !declared {
				return false
			}
			if is, _ := key.of(s.elements[i]); is != was {
				return false
			}
		}
	}
	return true
}

func (s *site) shifted() bool {
	for old, slot := range s.next {
		if old != slot {
			return true
		}
	}
	return false
}

// Planned reports whether the plan has every instance that the source gives the family's resources.
func (f *RepeatGroup) Planned(w *World) bool {
	for _, member := range f.Blocks {
		for _, scope := range w.Scopes(member.Module.Dir) {
			instances, _ := scope.Instances(member)
			for _, instance := range instances {
				// An instance of a module may hold no resources.
				expected := member.Syntax.Type == "resource" || member.Syntax.Type == "module" && w.Head.Plan.Failed
				if expected && !slices.ContainsFunc(w.changesAt(pathIn(scope, member, instance.Key)), Stays) {
					return false
				}
			}
		}
	}
	return true
}
