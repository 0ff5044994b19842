package churn

import (
	"errors"
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/refactor"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// maxSeparateMoves is how many causes are tried one by one, when their moves do not work all together.
const maxSeparateMoves = 32

var (
	errTooOld = errors.New("moved blocks need Terraform 1.1")
	errClash  = errors.New("it cannot be applied together with another fix. Apply that one and plan again")
)

// repairs is the analysis that missing-move, index-shift and positional-key share, since their fixes must fit together.
type repairs struct {
	moves, shifts, positional []*cause
}

func analyse(in *rule.Input) *repairs {
	pairs, known := sortPairs(in.Head, in.Matches.Pairs)
	r := &repairs{moves: moveCauses(in.Head, pairs), shifts: shiftCauses(in.Head, pairs, known)}
	r.positional = positionalCauses(in, known, r.shifts)
	if in.Head == nil || len(r.moves)+len(r.shifts)+len(r.positional) == 0 {
		return r
	}
	e := newEstate(in)
	var done []*solution
	attempt := func(j *fixGroup) bool {
		s, err := e.solve(j)
		if err != nil {
			j.refuse(err)
			return false
		}
		done = append(done, s)
		return true
	}
	jobs, alone := e.shiftGroups(r.shifts, r.moves, known)
	if len(alone) > 0 && !attempt(e.moveGroup(alone...)) && len(alone) > 1 && len(alone) <= maxSeparateMoves {
		for _, c := range alone {
			attempt(e.moveGroup(c))
		}
	}
	for _, j := range jobs {
		attempt(j)
	}
	for _, c := range r.positional {
		attempt(&fixGroup{causes: []*cause{c}, lists: []list{{group: c.group}}, preventive: true})
	}
	for _, s := range e.compatible(done) {
		s.assignFixes(e.own)
	}
	for _, c := range slices.Concat(r.shifts, r.positional) {
		if c.keys == nil && !errors.Is(c.refusal, errStale) {
			c.keys = rekey.KeysFor(c.group, e.own, c.at[:len(c.at)-1])
		}
	}
	return r
}

// fixGroup is causes that can only be mended together.
type fixGroup struct {
	causes []*cause
	// lists are those that shifted. A job with none needs only moved blocks, for the edits named by editBehind.
	lists []list
	edits map[string]bool
	// preventive is set when nothing has shifted yet, so that only a conversion is of any use.
	preventive bool
}

// list is a family, and the block to rename if it cannot be converted: its own, or else a call that leads to it.
type list struct {
	group        *rekey.RepeatGroup
	renameTarget *source.Block
}

func (j *fixGroup) refuse(err error) {
	for _, c := range j.causes {
		c.refusal = err
	}
}

// passes reports whether an address lies in one of the job's lists.
func (j *fixGroup) passes(w *rekey.World, at addrs.Path) bool {
	return len(j.lists) > 0 && slices.ContainsFunc(w.Head.Blocks(at), func(block *source.Block) bool {
		return slices.ContainsFunc(j.lists, func(l list) bool { return l.group.Has(block) || l.renameTarget == block })
	})
}

// covers reports whether the job is to move the pair's object.
func (j *fixGroup) covers(w *rekey.World, pair match.Pair) bool {
	if len(j.lists) > 0 {
		return j.passes(w, addrs.PathOf(pair.Old.Address)) || j.passes(w, addrs.PathOf(pair.New.Address))
	}
	id, _ := editBehind(w.Head, pair)
	return j.edits[id] && shiftedSteps(pair) == nil
}

func (e *estate) moveGroup(causes ...*cause) *fixGroup {
	j := &fixGroup{causes: causes, edits: map[string]bool{}}
	for _, c := range causes {
		id, _ := editBehind(e.own.Head, c.pairs[0])
		j.edits[id] = true
	}
	return j
}

// shiftGroups joins the shifts that concern the same objects, and with them the moves into or out of their lists.
// It also returns the other moves.
func (e *estate) shiftGroups(shifts, moves []*cause, known repeatGroups) (jobs []*fixGroup, alone []*cause) {
	for _, c := range slices.Concat(shifts, moves) {
		joined := &fixGroup{causes: []*cause{c}, lists: e.listsOf(c, known)}
		jobs = slices.DeleteFunc(jobs, func(other *fixGroup) bool {
			overlaps := e.overlaps(joined, other) || e.overlaps(other, joined)
			if overlaps {
				joined.causes, joined.lists = slices.Concat(other.causes, joined.causes), slices.Concat(other.lists, joined.lists)
			}
			return overlaps
		})
		if c.group == nil && len(joined.causes) == 1 {
			alone = append(alone, c)
		} else {
			jobs = append(jobs, joined)
		}
	}
	return jobs, alone
}

func (e *estate) overlaps(j, other *fixGroup) bool {
	return len(j.lists) > 0 && slices.ContainsFunc(other.causes, func(c *cause) bool {
		return slices.ContainsFunc(c.pairs, func(pair match.Pair) bool { return j.covers(e.own, pair) })
	})
}

func (e *estate) listsOf(c *cause, known repeatGroups) []list {
	var lists []list
	seen := map[string]bool{}
	for _, pair := range c.pairs {
		for _, depth := range shiftedSteps(pair) {
			at := addrs.PathOf(pair.New.Address)[:depth+1]
			if seen[at.Config()] {
				continue
			}
			seen[at.Config()] = true
			l := list{group: known.at(e.own.Head, at)}
			if l.group == nil {
				l.group = c.group
			}
			for _, block := range e.own.Head.Blocks(at) {
				if block.Editable() && e.planned(block.Module.Dir) {
					l.renameTarget = block
				}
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

// compatible returns the solutions that also hold when all are applied, and refuses the others.
func (e *estate) compatible(solutions []*solution) []*solution {
	if len(solutions) < 2 || e.holdTogether(solutions) {
		return solutions
	}
	kept := solutions[:1:1]
	for _, s := range solutions[1:] {
		if e.holdTogether(append(slices.Clip(kept), s)) {
			kept = append(kept, s)
		} else {
			s.group.refuse(errClash)
		}
	}
	return kept
}

func (e *estate) holdTogether(solutions []*solution) bool {
	var edits []finding.Edit
	var jobs []*fixGroup
	var rewrites []*rekey.Rewrite
	for _, s := range solutions {
		edits, jobs, rewrites = append(edits, s.edits...), append(jobs, s.group), append(rewrites, s.rewrites...)
	}
	edited, err := edit.New(e.head).With(edits)
	if err != nil {
		return false
	}
	state, err := stateOf(e.own, edited.Repo, rewrites, jobs...)
	return err == nil && refactor.Check(state) == nil && (len(rewrites) == 0 || rekey.Verify(e.own, edited.Repo, rewrites) == nil)
}
