package churn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/refactor"
)

var (
	errShared     = errors.New("other roots use the module, and this review has no plan for some of them")
	errDownloaded = errors.New("the block is in a module that is not part of this repository")
	errTargeted   = errors.New("the plan does not cover the whole root, so some objects would get no move")
)

// solution is a job's edits, which have been tried on the source and on every plan that they bear on.
type solution struct {
	group    *fixGroup
	rewrites []*rekey.Rewrite
	changes  []refactor.Change
	edits    []finding.Edit
	// unconverted says, for a family that is renamed, why it is not converted.
	unconverted map[*rekey.RepeatGroup]error
}

// solve tries moved blocks alone, then with the lists converted to for_each where they can be, then with all of them renamed.
func (e *estate) solve(j *fixGroup) (*solution, error) {
	if err := checkCurrent(e.own, j); err != nil {
		return nil, err
	}
	if !j.preventive {
		// Even a shift needs no more than this when the block has just gained or lost its count.
		s, err := e.try(j, nil)
		if err == nil || len(j.lists) == 0 {
			return s, err
		}
	}
	if len(j.lists) == 0 {
		return nil, errStale
	}
	unconverted := map[*rekey.RepeatGroup]error{}
	var failure error
	for range 2 {
		rewrites, err := e.rewrites(j, unconverted)
		if err != nil {
			return nil, cmp.Or(failure, err)
		}
		s, err := e.try(j, rewrites)
		if err == nil {
			s.unconverted = unconverted
			return s, nil
		}
		failure = cmp.Or(failure, err)
		for _, l := range j.lists {
			unconverted[l.group] = cmp.Or(unconverted[l.group], err)
		}
	}
	return nil, failure
}

// rewrites converts each list but those in unconverted, to which it adds, and renames the others.
func (e *estate) rewrites(j *fixGroup, unconverted map[*rekey.RepeatGroup]error) ([]*rekey.Rewrite, error) {
	var rewrites []*rekey.Rewrite
	for _, l := range j.lists {
		if slices.ContainsFunc(rewrites, func(r *rekey.Rewrite) bool { return r.Group == l.group && r.Renamed == nil }) {
			continue
		}
		var r *rekey.Rewrite
		err := unconverted[l.group]
		if err == nil {
			r, err = e.convert(l.group)
		}
		if err != nil {
			if unconverted[l.group] = err; j.preventive || l.renameTarget == nil {
				return nil, err
			}
			if r, err = rekey.Rename(l.group, l.renameTarget, e.users(l.renameTarget.Module.Dir)); err != nil {
				return nil, err
			}
		}
		rewrites = append(rewrites, r)
	}
	return rewrites, nil
}

func (e *estate) convert(family *rekey.RepeatGroup) (*rekey.Rewrite, error) {
	if len(family.Blocks) == 0 {
		return nil, errDownloaded
	}
	dir := family.Blocks[0].Module.Dir
	if !e.planned(dir) {
		return nil, errShared
	}
	return rekey.Convert(family, e.users(dir))
}

// try completes the rewrites with moved blocks, and checks the result.
func (e *estate) try(j *fixGroup, rewrites []*rekey.Rewrite) (*solution, error) {
	worlds := e.affected(rewrites)
	var edits []finding.Edit
	for _, r := range rewrites {
		edits = append(edits, r.Edits...)
	}
	for _, w := range worlds {
		imports, err := e.admit(w, j, rewrites)
		if err != nil {
			return nil, err
		}
		edits = append(edits, imports...)
	}
	rewritten, err := edit.New(e.head).With(edits)
	if err != nil {
		return nil, errClash
	}
	problem := refactor.Problem{Base: e.base, Planned: e.planned}
	for _, w := range worlds {
		state, err := stateOf(w, rewritten.Repo, rewrites, j)
		if err == nil && len(rewrites) > 0 {
			err = rekey.Verify(w, rewritten.Repo, rewrites)
		}
		if err != nil {
			return nil, err
		}
		problem.States = append(problem.States, state)
	}
	s := &solution{group: j, rewrites: rewrites}
	if s.changes, err = refactor.Solve(problem); err != nil {
		return nil, err
	}
	if len(s.changes) > 0 && slices.ContainsFunc(worlds, func(w *rekey.World) bool { return !w.Head.Plan.AtLeast(1, 1) }) {
		return nil, errTooOld
	}
	if len(s.changes) == 0 && len(rewrites) == 0 {
		return nil, errStale
	}
	if slices.ContainsFunc(s.changes, func(c refactor.Change) bool { return c.Keyed }) {
		for _, w := range worlds {
			if err := e.checkWorkspaces(w, j); err != nil {
				return nil, err
			}
		}
	}
	return s, s.finish(rewritten, problem.States)
}

// admit checks that a plan is fit to base the rewrites on, and returns the edits that they need in its import blocks.
func (e *estate) admit(w *rekey.World, j *fixGroup, rewrites []*rekey.Rewrite) ([]finding.Edit, error) {
	if w != e.own {
		if err := checkCurrent(w, j); err != nil {
			return nil, err
		}
	}
	if len(rewrites) == 0 {
		return nil, nil
	}
	if w.Head.Plan.Incomplete != "" {
		return nil, errTargeted
	}
	return redirectImports(w, rewrites, j)
}

// finish writes the moved blocks, and checks them once more as Terraform will read them.
func (s *solution) finish(rewritten *edit.Draft, states []*refactor.State) error {
	var edits []finding.Edit
	for _, change := range s.changes {
		edits = append(edits, change.Edits...)
	}
	final, err := rewritten.With(edits)
	if err != nil {
		return errClash
	}
	for _, state := range states {
		written := refactor.State{
			Root: final.Repo.Root(state.Root.Dir, state.Root.Plan), Objects: state.Objects, Instances: state.Instances, Vacant: state.Vacant,
		}
		if err := refactor.Check(&written); err != nil {
			return err
		}
	}
	if s.edits = edits; len(s.rewrites) > 0 {
		s.edits = final.Edits()
	}
	return nil
}

// assignFixes gives the causes their fixes. Plain moves are independent of one another, so each cause gets only its own.
func (s *solution) assignFixes(own *rekey.World) {
	if len(s.rewrites) == 0 {
		s.assignMoves()
		return
	}
	fix := &finding.Fix{Title: s.title(), Edits: s.edits}
	for _, c := range s.group.causes {
		c.remedy = remedy{fix: fix, unconverted: s.unconverted[c.group]}
		if at := slices.IndexFunc(s.rewrites, func(r *rekey.Rewrite) bool { return r.Group == c.group }); at >= 0 {
			c.rewrite = s.rewrites[at]
			c.keys = c.rewrite.Keys(own, c.at[:len(c.at)-1])
		}
	}
}

func (s *solution) title() string {
	switch r := s.rewrites[0]; {
	case r.Renamed != nil:
		return fmt.Sprintf("Rename %s to %s and move each object to its new position", r.Renamed.RefName(), r.NewName)
	case len(s.changes) == 0:
		return fmt.Sprintf("Give %s lasting for_each keys", r.Group.Names()[0])
	default:
		return fmt.Sprintf("Give %s lasting for_each keys and move each object to its key", r.Group.Names()[0])
	}
}

func (s *solution) assignMoves() {
	owners := map[string]*cause{}
	for _, c := range s.group.causes {
		for _, pair := range c.pairs {
			owners[pair.Old.StateAddress().String()] = c
		}
	}
	changes := map[*cause][]refactor.Change{}
	for _, change := range s.changes {
		var served []*cause
		for _, object := range change.Objects {
			if c := owners[object.State.String()]; c != nil && !slices.Contains(served, c) {
				served = append(served, c)
			}
		}
		if served == nil {
			served = s.group.causes
		}
		for _, c := range served {
			changes[c] = append(changes[c], change)
		}
	}
	for _, c := range s.group.causes {
		if c.remedy = (remedy{fix: movesFix(changes[c])}); c.fix == nil {
			c.refusal = errStale
		}
	}
}

func movesFix(changes []refactor.Change) *finding.Fix {
	if len(changes) == 0 {
		return nil
	}
	fix := &finding.Fix{Title: finding.Plural(len(changes), "Add a moved block", fmt.Sprintf("Add %d moved blocks", len(changes)))}
	for _, change := range changes {
		if fix.Edits = append(fix.Edits, change.Edits...); !change.Adds {
			fix.Title = finding.Plural(len(changes), "Correct the moved block", "Correct the moved blocks")
		}
	}
	return fix
}
