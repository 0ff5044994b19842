package verify

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/edit"
	"steadyplan/checks/refactor"
	"steadyplan/checks/source"
	"steadyplan/checks/upgrade"
)

var (
	errPublished = errors.New("the module is published, and its other users have no plan here")
	errNeedsPlan = errors.New("only a plan could show what it changes")
)

// checkInterface fails if the edits change what the users of a published module must pass.
func (j *judge) checkInterface(draft *edit.Draft) error {
	for _, name := range draft.Files() {
		dir := path.Dir(name)
		if !j.review.Roles.Shipped(dir) {
			continue
		}
		for _, was := range j.review.HeadRepo.Module(dir).Blocks("variable") {
			is := draft.Repo.Module(dir).Variables[was.Name()]
			if is == nil {
				return errPublished
			}
			old, _ := source.VariableType(was)
			if now, _ := source.VariableType(is); !old.Equals(now) {
				return errPublished
			}
		}
	}
	return nil
}

func isForModule(e *Expect) bool { return e.Run != nil && e.Run.NoPlan }

// checkKept judges, in a root's plan, moved blocks that were not made for it: what the plan keeps must stay where it is.
func (t *trial) checkKept() error {
	if !slices.ContainsFunc(t.expect.all, isForModule) {
		return errNoUse
	}
	if _, err := refactor.Added(t.run.Head, t.edited); err != nil {
		return err
	}
	state, err := t.expect.state(t.run, t.edited)
	if err != nil {
		return err
	}
	state.Objects = slices.DeleteFunc(state.Objects, func(o refactor.Object) bool { return o.Want == nil })
	return refactor.Check(state)
}

// decideWithoutPlan tries the edits on a module's made-up users. Those of a plan's fix are judged by that plan.
func (t *trial) decideWithoutPlan() error {
	if !slices.ContainsFunc(t.expect.all, isForModule) {
		return nil
	}
	if t.edited = t.run.Head.With(t.draft.Repo, source.Options{}); t.edited == nil {
		return errPartly
	}
	if !slices.ContainsFunc(t.expect.all, func(e *Expect) bool { return !isForModule(e) }) {
		for _, name := range t.draft.Files() {
			if err := checkInert(t.review.HeadRepo.Module(path.Dir(name)), t.draft.Repo.Module(path.Dir(name))); err != nil {
				return err
			}
		}
	}
	comparison := t.run.Upgrade()
	if comparison == nil || !t.editsStatements() {
		return nil
	}
	err := comparison.Check(t.draft.Repo)
	for _, expect := range t.expect.all {
		if err == nil && expect.Run == t.run && expect.Holds != nil {
			err = expect.Holds(t.run, t.edited)
		}
	}
	if limit := cmp.Or(comparison.Err(), t.edited.Err()); limit != nil {
		return fmt.Errorf("the source cannot be evaluated in full: %w", limit)
	}
	return err
}

// checkInert lets through the two edits that change no value for any user whose plan works: moved blocks, and nullable.
func checkInert(was, is *source.Module) error {
	if was == nil || was.Broken || is.Broken {
		return errPartly
	}
	isMoved := func(block *source.Block) bool { return block.Syntax.Type == "moved" }
	before, after := slices.DeleteFunc(was.Blocks(), isMoved), slices.DeleteFunc(is.Blocks(), isMoved)
	if len(before) != len(after) {
		return errNeedsPlan
	}
	for i, old := range before {
		switch now := after[i]; {
		case sameBlockText(old, now):
		case old.Syntax.Type != "variable" || old.Name() != now.Name() || old.Arguments["nullable"] != nil ||
			!maps.Equal(textsBesideNullable(old), textsBesideNullable(now)):
			return errNeedsPlan
		case upgrade.SupportsOldTerraform(was):
			return errors.New("nullable needs Terraform 1.1, and the module's required_version admits older ones")
		}
	}
	return nil
}

func textsBesideNullable(variable *source.Block) map[string]string {
	texts := map[string]string{}
	source.Expressions(variable.Syntax.Body, func(attribute *hclsyntax.Attribute) {
		texts[attribute.Name] += variable.File.Text(attribute.Expr.Range())
	})
	delete(texts, "nullable")
	return texts
}
