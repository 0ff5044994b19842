package churn

import (
	"bytes"
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/addrs"
	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/refactor"
	"steadyplan/checks/source"
)

var (
	errProtected = errors.New("the change also removes an object that has prevent_destroy, which is for you to decide on first")
	errCleanUp   = errors.New("an object that is removed would miss its removed block or its destroy-time provisioner")
	errImport    = errors.New("an import block goes by position")
)

// destinations says where each object of a plan belongs once some jobs are done.
type destinations struct {
	world    *rekey.World
	rewrites []*rekey.Rewrite
	covered  map[*plan.Change]*plan.Change
	filled   map[*plan.Change]bool
	declared map[string]*plan.Change
}

func newDestinations(w *rekey.World, rewrites []*rekey.Rewrite, jobs ...*fixGroup) destinations {
	f := destinations{w, rewrites, map[*plan.Change]*plan.Change{}, map[*plan.Change]bool{}, map[string]*plan.Change{}}
	for _, pair := range coveredPairs(w, jobs...) {
		f.covered[pair.Old], f.filled[pair.New] = pair.New, true
	}
	for _, change := range w.Head.Plan.Changes {
		if rekey.Stays(change) {
			f.declared[change.Address.String()] = change
		}
	}
	return f
}

func coveredPairs(w *rekey.World, jobs ...*fixGroup) []match.Pair {
	return slices.DeleteFunc(slices.Clone(w.Matches.Pairs), func(pair match.Pair) bool {
		return !slices.ContainsFunc(jobs, func(j *fixGroup) bool { return j.covers(w, pair) })
	})
}

// of returns the object's final address, or nil if it is to be destroyed.
func (f destinations) of(change *plan.Change) addrs.Path {
	if heir := f.covered[change]; heir != nil {
		return f.readdress(addrs.PathOf(heir.Address))
	}
	at := addrs.PathOf(change.Address)
	if change.Actions.Forget() {
		return at
	}
	if len(f.rewrites) > 0 {
		at = rekey.Follow(f.world, f.rewrites, at)
	}
	if next := f.declared[at.String()]; next == nil || f.filled[next] {
		return nil
	}
	return f.readdress(at)
}

func (f destinations) readdress(at addrs.Path) addrs.Path {
	return rekey.Readdress(f.world, f.rewrites, at)
}

func inState(change *plan.Change) bool {
	return !change.Address.Data && change.Deposed == "" && !change.Importing && !change.Actions.Create()
}

// stateOf describes a plan's objects for the repository that the rewrites have edited.
func stateOf(w *rekey.World, edited *source.Repo, rewrites []*rekey.Rewrite, jobs ...*fixGroup) (*refactor.State, error) {
	f := newDestinations(w, rewrites, jobs...)
	state := &refactor.State{Root: edited.Root(w.Head.Dir, w.Head.Plan)}
	wanted := map[string]bool{}
	for _, change := range w.Head.Plan.Changes {
		if !inState(change) {
			continue
		}
		object := refactor.Object{State: addrs.PathOf(change.StateAddress()), Planned: addrs.PathOf(change.Address), Want: f.of(change)}
		if len(rewrites) > 0 && (object.Want == nil || change.Actions.Forget()) {
			if err := f.checkRemoval(change, jobs); err != nil {
				return nil, err
			}
		}
		state.Objects, wanted[object.Want.String()] = append(state.Objects, object), true
	}
	for _, change := range w.Head.Plan.Changes {
		if rekey.Stays(change) && !change.Address.Data {
			at := f.readdress(addrs.PathOf(change.Address))
			if state.Instances = append(state.Instances, at); change.Actions.Create() && !wanted[at.String()] {
				state.Vacant = append(state.Vacant, at)
			}
		}
	}
	return state, nil
}

// checkRemoval fails if the rewrites would change how an object goes: left at an old name, it has no block to go by.
func (f destinations) checkRemoval(change *plan.Change, jobs []*fixGroup) error {
	at := addrs.PathOf(change.Address)
	if !slices.ContainsFunc(jobs, func(j *fixGroup) bool { return j.passes(f.world, at) }) {
		return nil
	}
	block := f.world.Head.Block(change.Address)
	if block != nil && refactor.Protected(block) {
		return errProtected
	}
	if change.Actions.Forget() {
		return errCleanUp
	}
	if block != nil && f.readdress(at).Config() != at.Config() {
		for _, provisioner := range block.Nested("provisioner") {
			if when := provisioner.Body.Attributes["when"]; when != nil && hcl.ExprAsKeyword(when.Expr) == "destroy" {
				return errCleanUp
			}
		}
	}
	return nil
}

// redirectImports points the root's import blocks at the addresses that their objects get.
func redirectImports(w *rekey.World, rewrites []*rekey.Rewrite, j *fixGroup) ([]finding.Edit, error) {
	imports := w.Head.Top.Module.Blocks("import")
	if len(imports) == 0 {
		return nil, nil
	}
	f := newDestinations(w, rewrites, j)
	var edits []finding.Edit
	for _, block := range imports {
		at := source.ParsePath(block.Argument("to"))
		if at == nil {
			if namesRewritten(block, rewrites) {
				return nil, errImport
			}
			continue
		}
		to := f.readdress(at)
		if slices.Equal(to, at) {
			continue
		}
		// A block that has done its work stays with the object that it brought in, and must not fetch a removed one again.
		if change := f.declared[at.String()]; change != nil && inState(change) {
			to = f.of(change)
		}
		if to == nil || !block.Editable() {
			return nil, errImport
		}
		edits = append(edits, edit.Replace(block.Argument("to").Range(), to.String()))
	}
	return edits, nil
}

func namesRewritten(block *source.Block, rewrites []*rekey.Rewrite) bool {
	text := block.File.Bytes
	if !block.File.JSON {
		text = block.Range.SliceBytes(text)
	}
	return slices.ContainsFunc(rewrites, func(r *rekey.Rewrite) bool {
		names := r.Group.Names()
		if r.Renamed != nil {
			names = append(names, r.Renamed.RefName())
		}
		return slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(text, []byte(name)) })
	})
}
