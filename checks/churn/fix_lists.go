package churn

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

var errDownloaded = errors.New("the block is in a module that is not part of this repository")

// listGroup is lists that can only be mended together, with their causes in one plan.
type listGroup struct {
	run    *rule.Run
	causes []*cause
	lists  []list
	// preventive is set when nothing has shifted yet, so that only a conversion is of any use.
	preventive bool
}

// list is blocks that repeat together, and the block to rename if they cannot be converted: their own, or a call that leads to them.
type list struct {
	group        *rekey.RepeatGroup
	renameTarget *source.Block
	// downloaded is the block that shifts, where there is neither of those.
	downloaded *source.Block
}

// attempt is what came of a listGroup: a fix, or the reason that there is none.
type attempt struct {
	fix      *finding.Fix
	err      error
	rewrites []*rekey.Rewrite
	// unconverted says, for a group that is renamed, why it is not converted.
	unconverted map[*rekey.RepeatGroup]error
	// inPlace is set if the fix only rewrites the list.
	inPlace *rekey.InPlace
	runs    []*rule.Run
}

// mendLists mends a plan's shifts and positional blocks. It returns the moves that have nothing to do with them.
func (f *fixer) mendLists(run *rule.Run) []*cause {
	a := rule.Shared(run, analyse)
	groups, alone := f.shiftGroups(run, a)
	for _, c := range a.positional {
		groups = append(groups, &listGroup{run: run, causes: []*cause{c}, lists: []list{{group: c.group}}, preventive: true})
	}
	for _, g := range groups {
		id := g.id()
		if f.solved[id] == nil || !slices.Contains(f.solved[id].runs, run) {
			f.solved[id] = f.solve(g)
		}
		for _, c := range g.causes {
			f.solved[id].assign(run, c)
		}
	}
	return alone
}

// id is the same in every plan in which the same blocks shift.
func (g *listGroup) id() string {
	places := []string{strconv.FormatBool(g.preventive)}
	for _, l := range g.lists {
		for _, block := range append(slices.Clip(l.group.Blocks), l.renameTarget, l.downloaded) {
			if block != nil {
				places = append(places, block.Range.String())
			}
		}
	}
	slices.Sort(places)
	return strings.Join(places, " ")
}

func (a *attempt) assign(run *rule.Run, c *cause) {
	c.remedy = remedy{fix: a.fix, refusal: a.err, inPlace: a.inPlace}
	if c.group == nil {
		return
	}
	module := c.at[:len(c.at)-1]
	at := slices.IndexFunc(a.rewrites, func(r *rekey.Rewrite) bool {
		return len(c.group.Blocks) > 0 && r.Group.Has(c.group.Blocks[0]) || len(c.group.Blocks)+len(r.Group.Blocks) == 0
	})
	if at >= 0 {
		c.rewrite = a.rewrites[at]
		c.unconverted, c.keys = a.unconverted[c.rewrite.Group], c.rewrite.Keys(run, module)
	}
	if c.keys == nil && !errors.Is(c.refusal, finding.ErrStale) {
		c.keys = rekey.KeysFor(c.group, run, module)
	}
}

// passes reports whether an address lies in one of the lists.
func (g *listGroup) passes(run *rule.Run, address addrs.Address) bool {
	return len(g.lists) > 0 && slices.ContainsFunc(run.Head.Blocks(addrs.PathOf(address)), func(block *source.Block) bool {
		return slices.ContainsFunc(g.lists, func(l list) bool { return l.group.Has(block) || l.renameTarget.Is(block) || l.downloaded.Is(block) })
	})
}

// covers reports whether the fix is to move the pair's object.
func (g *listGroup) covers(run *rule.Run, pair match.Pair) bool {
	return g.passes(run, pair.Old.Address) || g.passes(run, pair.New.Address)
}

// shiftGroups joins the shifts that concern the same objects, and with them the moves into or out of their lists.
// It also returns the other moves.
func (f *fixer) shiftGroups(run *rule.Run, a *analysis) (groups []*listGroup, alone []*cause) {
	for _, c := range slices.Concat(a.shifts, a.moves) {
		joined := &listGroup{run: run, causes: []*cause{c}, lists: f.listsOf(run, c, a.groups)}
		groups = slices.DeleteFunc(groups, func(other *listGroup) bool {
			overlaps := joined.overlaps(other) || other.overlaps(joined)
			if overlaps {
				joined.causes, joined.lists = slices.Concat(other.causes, joined.causes), slices.Concat(other.lists, joined.lists)
			}
			return overlaps
		})
		if c.group == nil && len(joined.causes) == 1 {
			alone = append(alone, c)
		} else {
			groups = append(groups, joined)
		}
	}
	return groups, alone
}

func (g *listGroup) overlaps(other *listGroup) bool {
	return len(g.lists) > 0 && slices.ContainsFunc(other.causes, func(c *cause) bool {
		return slices.ContainsFunc(c.pairs, func(pair match.Pair) bool { return g.covers(g.run, pair) })
	})
}

func (f *fixer) listsOf(run *rule.Run, c *cause, known repeatGroups) []list {
	var lists []list
	seen := map[string]bool{}
	for _, pair := range c.pairs {
		for _, depth := range shiftedSteps(pair) {
			at := addrs.PathOf(pair.New.Address)[:depth+1]
			if seen[at.Config()] {
				continue
			}
			seen[at.Config()] = true
			l := list{group: cmp.Or(known.at(run.Head, at), c.group)}
			for _, block := range run.Head.Blocks(at) {
				if block.Editable() && verify.Covered(f.Review, path.Dir(block.File.Path)) == nil {
					l.renameTarget = block
				}
			}
			if blocks := run.Head.Blocks(at); l.renameTarget == nil && len(l.group.Blocks) == 0 && len(blocks) == len(at) {
				l.downloaded = blocks[depth]
			}
			if l.group.Has(l.renameTarget) {
				l.renameTarget = l.group.Blocks[0]
			}
			if !slices.Contains(lists, l) {
				lists = append(lists, l)
			}
		}
	}
	return lists
}

// solve tries the lightest fix first: moved blocks alone, then the lists rewritten so that nothing shifts,
// then converted to for_each where they can be, and last with all of them renamed.
func (f *fixer) solve(g *listGroup) *attempt {
	result := &attempt{runs: f.RunsOf(g.run.Head.Home), unconverted: map[*rekey.RepeatGroup]error{}}
	own := g.expect([]*rule.Run{g.run}, nil)
	for _, l := range g.lists {
		own.Readdressed = append(own.Readdressed, l.group.Blocks...)
	}
	if result.err = verify.Current(own, g.run); result.err != nil {
		result.runs = nil
		return result
	}
	// Even a shift needs no more than this when the block has just gained or lost its count.
	if !g.preventive && !g.keepsAnAddress() {
		if result.fix, _ = f.propose(g, result.runs, nil); result.fix != nil {
			return result
		}
	}
	if g.preventive {
		return f.rewriteBlocks(g, result)
	}
	kept := f.keepInPlace(g, false)
	if kept != nil && kept.fix != nil {
		return kept
	}
	if f.rewriteBlocks(g, result).fix != nil {
		return result
	}
	if kept == nil {
		kept = f.keepInPlace(g, true)
	}
	if kept != nil && (kept.fix != nil || errors.Is(result.err, errDownloaded)) {
		return kept
	}
	return result
}

func (f *fixer) rewriteBlocks(g *listGroup, result *attempt) *attempt {
	for range 2 {
		rewrites, err := f.rewrites(g, result.unconverted)
		if err != nil {
			result.err = cmp.Or(result.err, err)
			return result
		}
		for _, r := range rewrites {
			result.runs = union(result.runs, f.Users(r.Dir()))
		}
		if result.fix, err = f.propose(g, result.runs, rewrites); err == nil {
			result.rewrites, result.err = rewrites, nil
			return result
		}
		result.err = cmp.Or(result.err, err)
		for _, l := range g.lists {
			result.unconverted[l.group] = cmp.Or(result.unconverted[l.group], err)
		}
	}
	return result
}

// keepsAnAddress reports whether an object has to leave an address that stays declared, which no moved block can do.
func (g *listGroup) keepsAnAddress() bool {
	return slices.ContainsFunc(g.causes, func(c *cause) bool {
		return slices.ContainsFunc(c.pairs, func(pair match.Pair) bool { return pair.Old.Stays() && pair.Old.Previous == nil })
	})
}

func union(runs, more []*rule.Run) []*rule.Run {
	has := map[*rule.Run]bool{}
	return slices.DeleteFunc(slices.Concat(runs, more), func(run *rule.Run) bool {
		seen := has[run]
		has[run] = true
		return seen
	})
}

// rewrites converts each list but those in unconverted, to which it adds, and renames the others.
func (f *fixer) rewrites(g *listGroup, unconverted map[*rekey.RepeatGroup]error) ([]*rekey.Rewrite, error) {
	var rewrites []*rekey.Rewrite
	for _, l := range g.lists {
		if slices.ContainsFunc(rewrites, func(r *rekey.Rewrite) bool { return r.Group == l.group && r.Renamed == nil }) {
			continue
		}
		var r *rekey.Rewrite
		err := unconverted[l.group]
		if err == nil {
			r, err = f.convert(l.group)
		}
		if err != nil {
			if unconverted[l.group] = err; g.preventive || l.renameTarget == nil {
				return nil, err
			}
			if r, err = rekey.Rename(l.group, l.renameTarget, f.Users(path.Dir(l.renameTarget.File.Path))); err != nil {
				return nil, err
			}
		}
		rewrites = append(rewrites, r)
	}
	return rewrites, nil
}

func (f *fixer) convert(group *rekey.RepeatGroup) (*rekey.Rewrite, error) {
	if len(group.Blocks) == 0 {
		return nil, errDownloaded
	}
	dir := path.Dir(group.Blocks[0].File.Path)
	if err := verify.Covered(f.Review, dir); err != nil {
		return nil, err
	}
	return rekey.Convert(group, f.Users(dir))
}

// expect says what the rewrites, and the moves that complete them, are to do in some plans.
func (g *listGroup) expect(runs []*rule.Run, rewrites []*rekey.Rewrite) *verify.Expect {
	expect := &verify.Expect{Saves: map[*plan.Change]*plan.Change{}}
	for _, run := range runs {
		for _, pair := range run.Matches.Pairs {
			if g.covers(run, pair) {
				expect.Saves[pair.Old] = pair.New
			}
		}
	}
	if len(rewrites) == 0 {
		return expect
	}
	expect.Address = func(run *rule.Run, at addrs.Path) addrs.Path { return rekey.Readdress(run, rewrites, at) }
	expect.Follow = func(run *rule.Run, at addrs.Path) addrs.Path { return rekey.Follow(run, rewrites, at) }
	for _, r := range rewrites {
		if expect.Readdressed = append(expect.Readdressed, r.Blocks()...); r.OldIndexes != "" {
			expect.MayChange = func(_ *source.Block, attribute *hclsyntax.Attribute) bool {
				return slices.ContainsFunc(rewrites, func(r *rekey.Rewrite) bool { return r.UsesOldIndex(attribute) })
			}
		}
	}
	return expect
}

// propose completes the rewrites with moved blocks, and has the result judged.
func (f *fixer) propose(g *listGroup, runs []*rule.Run, rewrites []*rekey.Rewrite) (*finding.Fix, error) {
	expect := g.expect(runs, rewrites)
	var edits []finding.Edit
	for _, r := range rewrites {
		edits = append(edits, r.Edits...)
	}
	for _, run := range runs {
		imports, err := redirectImports(run, rewrites, expect)
		if err != nil {
			return nil, err
		}
		edits = append(edits, imports...)
	}
	edits, err := edit.Tidy(f.HeadRepo, edits)
	if err != nil {
		return nil, err
	}
	rewritten, err := edit.New(f.HeadRepo).With(edits)
	if err != nil {
		return nil, err
	}
	changes, err := f.movedBlocks(runs, rewritten.Repo, expect)
	if err != nil {
		return nil, err
	}
	proposal := movesProposal(changes, expect)
	if len(rewrites) > 0 {
		final, err := rewritten.With(proposal.Edits)
		if err != nil {
			return nil, err
		}
		byMoves := proposal.AnyCaller
		proposal.Title, proposal.Edits = rewriteTitle(rewrites[0], len(changes) > 0), final.Edits()
		proposal.AnyCaller = func(dir string) bool {
			return byMoves(dir) && !slices.ContainsFunc(edits, func(e finding.Edit) bool { return path.Dir(e.File) == dir })
		}
	}
	return verify.Fix(f.Review, proposal)
}

func rewriteTitle(r *rekey.Rewrite, moves bool) string {
	switch {
	case r.Renamed != nil:
		return fmt.Sprintf("Rename %s to %s and move each object to its new position", r.Renamed.RefName(), r.NewName)
	case moves:
		return fmt.Sprintf("Give %s lasting for_each keys and move each object to its key", r.Group.Names()[0])
	default:
		return fmt.Sprintf("Give %s lasting for_each keys", r.Group.Names()[0])
	}
}
