package churn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// cause is one edit behind needless churn, or one positional block. It becomes one finding.
type cause struct {
	run   *rule.Run
	pairs []match.Pair
	// at is the block that the finding is about: an instance of what is counted, or of where the objects went.
	at addrs.Path
	// group is set for a shift and for a positional block. It is empty where the source of the block is not at hand.
	group *rekey.RepeatGroup
	// added holds the instances that a positional block gains.
	added []string
	remedy
}

// remedy is what can be done about a cause.
type remedy struct {
	fix *finding.Fix
	// refusal says why there is no fix. Both are nil when there is no source.
	refusal error
	// rewrite is the edit of the cause's own group that the fix holds, if any.
	rewrite *rekey.Rewrite
	// unconverted says why the fix renames a block and does not convert it.
	unconverted error
	keys        []string
	// inPlace is set if the fix only rewrites the list.
	inPlace *rekey.InPlace
}

// shiftedSteps returns the depths at which a shifted pair's keys differ, outermost first.
func shiftedSteps(pair match.Pair) []int {
	from, to := addrs.PathOf(pair.Old.Address), addrs.PathOf(pair.New.Address)
	if !pair.Shifted || from.Config() != to.Config() {
		return nil
	}
	var depths []int
	for depth := range to {
		if from[depth].Key != to[depth].Key {
			depths = append(depths, depth)
		}
	}
	return depths
}

// repeatGroups finds each block's group once.
type repeatGroups struct {
	of      map[*source.Block]*rekey.RepeatGroup
	shifted map[*source.Block]bool
}

// sortPairs notes which blocks shifted. In those, an object that lands on a free key has shifted as well.
func sortPairs(head *source.Root, given []match.Pair) ([]match.Pair, repeatGroups) {
	known := repeatGroups{map[*source.Block]*rekey.RepeatGroup{}, map[*source.Block]bool{}}
	sites := map[string]bool{}
	for _, pair := range given {
		for _, depth := range shiftedSteps(pair) {
			if at := addrs.PathOf(pair.New.Address)[:depth+1]; !sites[at.Config()] {
				sites[at.Config()] = true
				if blocks := head.Blocks(at); len(blocks) == len(at) {
					known.shifted[blocks[depth]] = true
				}
			}
		}
	}
	pairs := slices.Clone(given)
	for i, pair := range pairs {
		if !pair.Shifted && len(sites) > 0 {
			pair.Shifted = true
			depths := shiftedSteps(pair)
			pairs[i].Shifted = len(depths) == 1 && sites[addrs.PathOf(pair.New.Address)[:depths[0]+1].Config()]
		}
	}
	return pairs, known
}

// at returns the group of the block that a path ends in, or nil if that is not in the repository or does not repeat.
func (known repeatGroups) at(head *source.Root, path addrs.Path) *rekey.RepeatGroup {
	blocks := head.Blocks(path)
	if len(blocks) < len(path) || blocks[len(path)-1].Module.ReadOnly || blocks[len(path)-1].Repetition() == nil {
		return nil
	}
	block := blocks[len(path)-1]
	if known.of[block] == nil {
		group := rekey.GroupOf(block, known.shifted)
		for _, member := range group.Blocks {
			known.of[member] = cmp.Or(known.of[member], group)
		}
	}
	return known.of[block]
}

// grouping collects pairs under their causes, in the order of first appearance.
type grouping struct {
	causes []*cause
	byID   map[any]*cause
}

func (g *grouping) add(id any, at addrs.Path, pairs ...match.Pair) *cause {
	if g.byID == nil {
		g.byID = map[any]*cause{}
	}
	if g.byID[id] == nil {
		g.byID[id] = &cause{at: at}
		g.causes = append(g.causes, g.byID[id])
	}
	g.byID[id].pairs = append(g.byID[id].pairs, pairs...)
	return g.byID[id]
}

// shiftCauses has one cause for each list that shifted.
func shiftCauses(head *source.Root, pairs []match.Pair, known repeatGroups) []*cause {
	var byBlock, byList grouping
	for _, pair := range pairs {
		if depths := shiftedSteps(pair); depths != nil {
			at := addrs.PathOf(pair.New.Address)[:depths[0]+1]
			byBlock.add(at.Config(), at, pair)
		}
	}
	for _, block := range byBlock.causes {
		group := known.at(head, block.at)
		if group == nil {
			byList.add(shiftPattern(block), block.at, block.pairs...).group = &rekey.RepeatGroup{}
			continue
		}
		leader := slices.Clone(block.at)
		leader[len(leader)-1].Name = group.Blocks[0].RefName()
		byList.add(group, leader, block.pairs...).group = group
	}
	return byList.causes
}

// shiftPattern is the same for the blocks of a module that shift alike, which without source is the sign of one list.
func shiftPattern(block *cause) string {
	depth := len(block.at) - 1
	steps := make([]string, len(block.pairs))
	for i, pair := range block.pairs {
		from, to := addrs.PathOf(pair.Old.Address), addrs.PathOf(pair.New.Address)
		steps[i] = to[:depth].String() + from[depth].Key.String() + to[depth].Key.String()
	}
	slices.Sort(steps)
	return strings.Join(slices.Compact(steps), " ")
}

// moveCauses has one cause for each block or module that changed its address.
func moveCauses(head *source.Root, pairs []match.Pair) []*cause {
	var byEdit grouping
	for _, pair := range pairs {
		if shiftedSteps(pair) == nil {
			id, at := editBehind(head, pair)
			byEdit.add(id, at, pair)
		}
	}
	return byEdit.causes
}

// editBehind identifies the edit that moved an object, the same way in every instance of the module that it was made in.
// The path is that of the new module call, or else of the new resource.
func editBehind(head *source.Root, pair match.Pair) (id string, at addrs.Path) {
	from, to := addrs.PathOf(pair.Old.Address), addrs.PathOf(pair.New.Address)
	shared := 0
	for shared < min(len(from), len(to))-1 && from[shared] == to[shared] {
		shared++
	}
	within := to[:shared].Config()
	if scope := head.Scope(to[:shared].Modules()); scope != nil && !scope.Module.ReadOnly {
		within = scope.Module.Dir
	}
	old, now := from[shared:len(from)-1], to[shared:len(to)-1]
	if len(old) == 0 && len(now) == 0 {
		return fmt.Sprint(within, " ", from.Last().Name, " ", to.Last().Name), to
	}
	for len(old) > 0 && len(now) > 0 && old.Last() == now.Last() {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	if at = to[:shared+len(now)]; len(now) == 0 {
		at = to
	}
	return fmt.Sprint(within, " ", old.Config(), " ", now.Config()), at
}
