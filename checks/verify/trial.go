package verify

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

var (
	errPartial = errors.New("a plan failed or does not cover its whole root, so some objects may be missing from it")
	errNoUse   = errors.New("it would save no object")
	errNoEdit  = errors.New("it does not apply to the source")
	errPartly  = errors.New("a part of the configuration cannot be read")
)

// Covered fails unless every root and unit that uses the module in a folder has a plan here that shows its objects.
func Covered(review *rule.Review, dir string) error {
	if review.Roles.Shipped(dir) {
		return errPublished
	}
	if unplanned := review.Unplanned(dir); len(unplanned) > 0 {
		return fmt.Errorf("other roots use the module, and this review has no plan for %s", finding.Names(unplanned, 2))
	}
	if slices.ContainsFunc(review.Users(dir), func(run *rule.Run) bool { return run.Plan.Failed && len(run.Plan.Changes) == 0 }) {
		return errPartial
	}
	return nil
}

func editsOf(proposals []*Proposal) ([]finding.Edit, error) {
	fixes := make([]*finding.Fix, len(proposals))
	for i, proposal := range proposals {
		fixes[i] = &finding.Fix{Edits: proposal.Edits}
	}
	edits, err := edit.Merge(fixes...)
	if err != nil {
		return nil, errLines
	}
	return edits, nil
}

func filesOf(edits []finding.Edit) []string {
	names := make([]string, len(edits))
	for i, e := range edits {
		names[i] = e.File
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// readers returns the plans that the edits bear on.
func (j *judge) readers(edits []finding.Edit) []*rule.Run {
	var runs []*rule.Run
	seen := map[*rule.Run]bool{}
	for _, name := range filesOf(edits) {
		for _, run := range slices.Concat(j.review.Readers(name), j.review.ModulesWith(path.Dir(name))) {
			if !seen[run] {
				seen[run], runs = true, append(runs, run)
			}
		}
	}
	return runs
}

// try judges the proposals as one, in every plan that they bear on or, if one is given, only in that.
func (j *judge) try(proposals []*Proposal, only *rule.Run) error {
	edits, err := editsOf(proposals)
	if err != nil {
		return err
	}
	draft, err := j.apply(edits)
	if err != nil {
		return err
	}
	if err := j.checkInterface(draft); err != nil {
		return err
	}
	expects := make([]*Expect, len(proposals))
	for i, proposal := range proposals {
		if err := j.checkUsers(proposal); err != nil {
			return err
		}
		expects[i] = &proposal.Expect
	}
	runs, expect := j.readers(edits), combine(expects...)
	if only != nil {
		runs = []*rule.Run{only}
	}
	for _, run := range runs {
		t := &trial{judge: j, run: run, expect: expect, draft: draft, sampled: max(leastSampled, mostSampled/len(runs))}
		if err := t.decide(); err != nil {
			return err
		}
	}
	return nil
}

func (j *judge) apply(edits []finding.Edit) (*edit.Draft, error) {
	if j.review.HeadRepo == nil || len(edits) == 0 {
		return nil, errNoEdit
	}
	draft, err := edit.New(j.review.HeadRepo).With(edits)
	if err != nil {
		return nil, err
	}
	for _, name := range draft.Files() {
		if file := draft.Repo.File(name); file == nil || file.Broken {
			return nil, fmt.Errorf("%s would not parse", name)
		}
	}
	return draft, nil
}

// checkUsers fails if the proposal bears on a root of which too little is known.
func (j *judge) checkUsers(proposal *Proposal) error {
	for _, name := range filesOf(proposal.Edits) {
		dir := path.Dir(name)
		if proposal.AnyCaller != nil && proposal.AnyCaller(dir) {
			continue
		}
		if !source.IsConfig(name) {
			if err := j.checkUnits(name); err != nil {
				return err
			}
			continue
		}
		if err := Covered(j.review, dir); err != nil {
			return err
		}
		// A move is right for the objects that it names, whatever else there is. Other edits bear on all of them.
		if len(proposal.Saves) == 0 && slices.ContainsFunc(j.review.Users(dir), func(run *rule.Run) bool { return !run.IsWhole() }) {
			return errPartial
		}
	}
	return nil
}

// checkUnits fails if a Terragrunt unit that has no plan here reads the file.
func (j *judge) checkUnits(name string) error {
	for _, dir := range j.review.HeadRepo.Units() {
		if len(j.review.RunsOf(dir)) == 0 && (slices.Contains(j.review.HeadRepo.Unit(dir).Reads, name) || j.review.HeadRepo.ModuleOf(dir) == path.Dir(name)) {
			return fmt.Errorf("the unit %s reads %s too, and this review has no plan for it", dir, name)
		}
	}
	return nil
}

// trial is the edited source, tried on one plan.
type trial struct {
	*judge
	run    *rule.Run
	expect *expectation
	draft  *edit.Draft
	// sampled is how many instances are compared at each end of a long list.
	sampled int

	// edited is the root as the next plan will see it.
	edited       *source.Root
	editedInputs map[string]bool
	// recreated holds the objects that the next plan replaces because of the edits.
	recreated map[*plan.Change]bool
	// depth counts the comparisons of expressions in progress.
	depth int
}

func (t *trial) decide() error {
	if t.run.Head == nil {
		return errNoEdit
	}
	if t.run.NoPlan {
		return t.decideWithoutPlan()
	}
	if err := t.findEditedInputs(); err != nil {
		return err
	}
	t.edited = t.openEdited(nil, nil)
	for _, check := range []func() error{t.checkCurrent, t.checkMeaning, t.checkState, t.checkHelps} {
		err := check()
		// Past a limit every value is unknown, which makes any other answer meaningless.
		if limit := cmp.Or(t.run.Head.Err(), t.edited.Err()); limit != nil {
			return fmt.Errorf("the source cannot be evaluated in full: %w", limit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findEditedInputs notes the root's variables whose written value is edited, which the plan then no longer has.
func (t *trial) findEditedInputs() error {
	t.editedInputs = map[string]bool{}
	head, edited := t.run.Head, t.run.Head.With(t.draft.Repo, source.Options{})
	if edited == nil {
		return errPartly
	}
	for name := range head.Top.Module.Variables {
		was, is := head.Top.Given(name), edited.Top.Given(name)
		if was == nil || is == nil || was == is || source.Literal(was.Expr).RawEquals(source.Literal(is.Expr)) {
			continue
		}
		if _, planned := head.Plan.Variables[name]; planned && head.SetFromOutside(name) {
			return fmt.Errorf("the plan did not take %s from %s", name, was.SrcRange.Filename)
		}
		t.editedInputs[name] = true
	}
	return nil
}

func (t *trial) openEdited(value func(source.Object) cty.Value, output func(addrs.ModulePath, string) cty.Value) *source.Root {
	options := source.Options{Value: value, Output: output, FromFiles: func(name string) bool { return t.editedInputs[name] }}
	if len(t.expect.addresses) > 0 {
		options.Address = func(change *plan.Change) (addrs.Address, bool) {
			return t.expect.address(t.run, addrs.PathOf(change.Address)).Address(), change.Stays()
		}
	}
	return t.run.Head.With(t.draft.Repo, options)
}

// checkHelps fails if an object that the fix is to save or to re-create is none the better for it.
func (t *trial) checkHelps() error {
	for _, change := range t.run.Plan.Changes {
		if next := t.expect.saves[change]; next != nil && len(t.expect.mayChange) == 0 && !t.expect.restores {
			if forcing := t.run.Matches.ForcedByPosition(change, next); len(forcing) > 0 {
				return fmt.Errorf("%s comes from the position, so %s would be replaced even if it were moved", forcing[0], change.StateAddress())
			}
		}
		if t.expect.recreate[change] && len(t.expect.readdressed) == 0 && !t.recreated[change] && !change.Creates() {
			return fmt.Errorf("%s would not be re-created", change.Address)
		}
		if t.recreated[change] && !change.Creates() {
			if err := Replace(t.run, change); err != nil {
				return err
			}
		}
	}
	for _, expect := range t.expect.all {
		if expect.Holds != nil {
			if err := expect.Holds(t.run, t.edited); err != nil {
				return err
			}
		}
	}
	return nil
}
