package verify

import (
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/refactor"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

var (
	errProtected = errors.New("the change also removes an object that has prevent_destroy, which is for you to decide on first")
	errCleanUp   = errors.New("an object that is removed would miss its removed block or its destroy-time provisioner")
)

// States says where each object of some plans belongs once the edits are made, for a rule that has yet to write the moved blocks.
func States(runs []*rule.Run, edited *source.Repo, expect *Expect) ([]*refactor.State, error) {
	e := combine(expect)
	states := make([]*refactor.State, len(runs))
	for i, run := range runs {
		root := run.Head.With(edited, source.Options{})
		if root == nil {
			return nil, errPartly
		}
		var err error
		if states[i], err = e.state(run, root); err != nil {
			return nil, err
		}
	}
	return states, nil
}

// Destinations returns the function that gives an object's final address, or nil if it is to be destroyed.
func Destinations(run *rule.Run, expect *Expect) func(*plan.Change) addrs.Path {
	e := combine(expect)
	return func(change *plan.Change) addrs.Path { return e.destination(run, change) }
}

func (e *expectation) destination(run *rule.Run, change *plan.Change) addrs.Path {
	if next := e.saves[change]; next != nil {
		return e.address(run, addrs.PathOf(next.Address))
	}
	at, holder := addrs.PathOf(change.Address), change
	if change.Actions.Forget() {
		return at
	}
	if len(e.follows) > 0 {
		at = stepwise(run, at, e.follows)
		holder = run.ChangeAt(at)
	}
	if holder == nil || !holder.Stays() || e.filled[holder] {
		return nil
	}
	return e.address(run, at)
}

func (e *expectation) state(run *rule.Run, edited *source.Root) (*refactor.State, error) {
	state := &refactor.State{Root: edited}
	wanted := map[string]bool{}
	for _, change := range run.Plan.Changes {
		if !change.InState() {
			continue
		}
		object := refactor.Object{
			State: addrs.PathOf(change.StateAddress()), Planned: addrs.PathOf(change.Address),
			Want: e.destination(run, change), Forget: e.forget[change], Change: change,
		}
		if object.Want == nil || change.Actions.Forget() && e.saves[change] == nil {
			if err := e.checkRemoval(run, change); err != nil {
				return nil, err
			}
		}
		state.Objects, wanted[object.Want.String()] = append(state.Objects, object), true
	}
	for _, change := range run.Plan.Changes {
		if change.Stays() && !change.Address.Data {
			at := e.address(run, addrs.PathOf(change.Address))
			if state.Instances = append(state.Instances, at); change.Actions.Create() && !wanted[at.String()] && e.imports[change] == nil {
				state.Vacant = append(state.Vacant, at)
			}
		}
	}
	return state, nil
}

// checkRemoval fails if the edits would change how an object goes: left at an old name, it has no block to go by.
func (e *expectation) checkRemoval(run *rule.Run, change *plan.Change) error {
	at := addrs.PathOf(change.Address)
	if !e.passes(run, at) {
		return nil
	}
	block := run.Head.Block(change.Address)
	switch {
	case block.MaySet("prevent_destroy"):
		return errProtected
	case change.Abandons() && e.address(run, at).Config() == at.Config():
		return nil
	case change.Actions.Forget() || change.Abandons():
		return errCleanUp
	case block == nil || e.address(run, at).Config() == at.Config():
		return nil
	}
	for _, provisioner := range block.Nested("provisioner") {
		if when := provisioner.Body.Attributes["when"]; when != nil && hcl.ExprAsKeyword(when.Expr) == "destroy" {
			return errCleanUp
		}
	}
	return nil
}

// checkState runs the moved and removed blocks on the plan's objects.
func (t *trial) checkState() error {
	if !t.editsStatements() && !t.expect.movesObjects() {
		return nil
	}
	if !t.expect.movesObjects() {
		return t.checkKept()
	}
	if err := t.checkImports(); err != nil {
		return err
	}
	keyed, err := refactor.Added(t.run.Head, t.edited)
	if err != nil {
		return err
	}
	state, err := t.expect.state(t.run, t.edited)
	if err != nil {
		return err
	}
	if err := refactor.Check(state); err != nil || !keyed {
		return err
	}
	return t.checkWorkspaces()
}

// editsStatements reports whether the edits change a moved or removed block.
func (t *trial) editsStatements() bool {
	statements := func(file *source.File) (texts []string) {
		for i := 0; file != nil && i < len(file.Body.Blocks); i++ {
			if block := file.Body.Blocks[i]; block.Type == "moved" || block.Type == "removed" {
				texts = append(texts, file.Text(block.Range()))
			}
		}
		return texts
	}
	return slices.ContainsFunc(t.draft.Files(), func(name string) bool {
		return !slices.Equal(statements(t.review.HeadRepo.File(name)), statements(t.draft.Repo.File(name)))
	})
}
