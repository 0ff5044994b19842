package rekey

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

var errNotInPlace = errors.New("the list cannot be written so that each object stays where it is")

// InPlace is an edit of a written list after which each object has its old address again. It needs no moved blocks.
type InPlace struct {
	Edits []finding.Edit
	// Names is set if the entries get their present names, and not another order.
	Names bool
	// Blocks are those whose instances get other keys than the plan has.
	Blocks []*source.Block

	sites map[inPlaceID]*inPlaceSite
}

type inPlaceID struct {
	run    *rule.Run
	module string
	group  hcl.Range
}

// inPlaceSite is one list in one instance of its module.
type inPlaceSite struct {
	scope *source.Scope
	group *RepeatGroup
	// old takes a key of the plan to the one that the same entry is to have, and planned back.
	old, planned map[addrs.Key]addrs.Key
}

// Shift says that the object at one address of the state is the one that the plan has at another, which differs at one depth.
type Shift struct {
	From, To addrs.Path
	Depth    int
}

// KeepInPlace moves new entries to where the list has room for them or, where the keys are names made from positions,
// writes each entry's present name into it. The lists may be given to downloaded modules.
func KeepInPlace(shifts map[*rule.Run][]Shift, runs []*rule.Run) (*InPlace, error) {
	p := &InPlace{sites: map[inPlaceID]*inPlaceSite{}}
	var ordered []*inPlaceSite
	groups := map[*source.Block]*RepeatGroup{}
	for _, run := range runs {
		for _, shift := range shifts[run] {
			blocks := run.Head.Blocks(shift.To)
			if len(blocks) <= shift.Depth || blocks[shift.Depth].Repetition() == nil {
				return nil, errNotInPlace
			}
			block, module := blocks[shift.Depth], shift.To[:shift.Depth]
			if groups[block] == nil {
				groups[block] = GroupOf(block, nil)
				p.Blocks = append(p.Blocks, groups[block].Blocks...)
			}
			id := inPlaceID{run, module.String(), groups[block].Blocks[0].Range}
			if p.sites[id] == nil {
				p.sites[id] = &inPlaceSite{run.Head.Scope(module.Modules()), groups[block], map[addrs.Key]addrs.Key{}, map[addrs.Key]addrs.Key{}}
				ordered = append(ordered, p.sites[id])
			}
			p.sites[id].old[shift.To[shift.Depth].Key] = shift.From[shift.Depth].Key
		}
	}
	for _, s := range ordered {
		if err := p.rewrite(s); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Address returns what an address of the head becomes.
func (p *InPlace) Address(run *rule.Run, at addrs.Path) addrs.Path {
	return p.rekeyed(run, at, func(s *inPlaceSite) map[addrs.Key]addrs.Key { return s.old })
}

// Follow returns where the plan has the entry that an address of the state stands for.
func (p *InPlace) Follow(run *rule.Run, at addrs.Path) addrs.Path {
	return p.rekeyed(run, at, func(s *inPlaceSite) map[addrs.Key]addrs.Key { return s.planned })
}

func (p *InPlace) rekeyed(run *rule.Run, at addrs.Path, keys func(*inPlaceSite) map[addrs.Key]addrs.Key) addrs.Path {
	next := slices.Clone(at)
	for depth, block := range run.Head.Blocks(at) {
		for _, member := range p.Blocks {
			if s := p.sites[inPlaceID{run, at[:depth].String(), member.Range}]; s != nil && s.group.Has(block) {
				next[depth].Key = cmp.Or(keys(s)[at[depth].Key], at[depth].Key)
			}
		}
	}
	return next
}

// positionOf reads an index, or the number that a key such as "1" or "rule-1" ends in.
func positionOf(key addrs.Key) (int, bool) {
	if index, ok := key.Index(); ok {
		return index, true
	}
	name, _ := key.Name()
	position, err := strconv.Atoi(name[len(strings.TrimRight(name, "0123456789")):])
	return position, err == nil
}

func (p *InPlace) rewrite(s *inPlaceSite) error {
	instances, _ := s.scope.Instances(s.group.Blocks[0])
	keys := make([]addrs.Key, len(instances))
	for i, instance := range instances {
		if _, ok := positionOf(instance.Key); !ok {
			return errNotInPlace
		}
		keys[i] = instance.Key
	}
	slices.SortFunc(keys, func(a, b addrs.Key) int {
		first, _ := positionOf(a)
		second, _ := positionOf(b)
		return first - second
	})
	lists, declared := writtenLists(s, len(keys)), map[addrs.Key]int{}
	for i, key := range keys {
		declared[key] = i
	}
	hasRoom := true
	for planned, old := range s.old {
		_, found := declared[old]
		hasRoom, s.planned[old] = hasRoom && found, planned
	}
	switch {
	case len(lists) == 0:
		return errNotInPlace
	case hasRoom:
		return p.reorder(s, keys, declared, lists)
	default:
		return p.name(s, keys, lists[0])
	}
}

type writtenList struct {
	file *source.File
	*hclsyntax.TupleConsExpr
}

// writtenLists returns the lists of the length that the group repeats over, and those that it reads by position beside them.
func writtenLists(s *inPlaceSite, length int) []writtenList {
	exprs := []hclsyntax.Expression{s.group.Blocks[0].Repetition().Expr}
	for _, member := range s.group.Blocks {
		for _, attribute := range member.Attributes() {
			if source.RefersTo(attribute.Expr, "count") {
				exprs = append(exprs, attribute.Expr)
			}
		}
	}
	var lists []writtenList
	for _, expr := range exprs {
		for _, step := range s.scope.Follow(expr) {
			if step.Definition == nil {
				continue
			}
			list, ok := step.Definition.Expr.(*hclsyntax.TupleConsExpr)
			file := s.scope.Root.File(step.Range.Filename)
			if ok && len(list.Exprs) == length && file != nil && !file.ReadOnly && !slices.Contains(lists, writtenList{file, list}) {
				lists = append(lists, writtenList{file, list})
			}
		}
	}
	return lists
}

// reorder gives the new entries the places that are left, in their order.
func (p *InPlace) reorder(s *inPlaceSite, keys []addrs.Key, positions map[addrs.Key]int, lists []writtenList) error {
	var fresh, free []addrs.Key
	for _, key := range keys {
		_, moves := s.old[key]
		if _, taken := s.planned[key]; taken && !moves {
			fresh = append(fresh, key)
		} else if moves && !taken {
			free = append(free, key)
		}
	}
	if len(fresh) != len(free) {
		return errNotInPlace
	}
	for i, key := range fresh {
		s.old[key], s.planned[free[i]] = free[i], key
	}
	for _, list := range lists {
		// A comment would stay behind, at another entry.
		if between := list.file.Text(list.Range()); strings.ContainsAny(withoutEntries(list, between), "#/") || strings.Contains(between, "<<") {
			return errNotInPlace
		}
		for i, key := range keys {
			if to, moves := s.old[key]; moves {
				p.Edits = append(p.Edits, edit.Replace(list.Exprs[positions[to]].Range(), list.file.Text(list.Exprs[i].Range())))
			}
		}
	}
	return nil
}

func withoutEntries(list writtenList, text string) string {
	var rest strings.Builder
	start, done := list.Range().Start.Byte, 0
	for _, entry := range list.Exprs {
		rest.WriteString(text[done : entry.Range().Start.Byte-start])
		done = entry.Range().End.Byte - start
	}
	return rest.String() + text[done:]
}

// name writes each shifted entry's old key into it as its name, which the module may then prefer to the position.
func (p *InPlace) name(s *inPlaceSite, keys []addrs.Key, list writtenList) error {
	p.Names = true
	for i, key := range keys {
		old, moves := s.old[key]
		if !moves {
			continue
		}
		name, named := old.Name()
		entry, ok := list.Exprs[i].(*hclsyntax.ObjectConsExpr)
		if _, isNumber := strconv.Atoi(name); !ok || !named || isNumber == nil || len(entry.Items) == 0 {
			return errNotInPlace
		}
		first, separator := entry.Items[0].KeyExpr.Range().Start, ", "
		if first.Line > entry.OpenRange.Start.Line {
			separator = "\n"
		}
		p.Edits = append(p.Edits, edit.Insert(list.file, first.Byte, "name = "+addrs.Quote(name)+separator))
	}
	return nil
}
