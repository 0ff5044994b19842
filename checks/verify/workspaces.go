package verify

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

var (
	errWorkspace = errors.New("the list depends on the workspace, and the moves would also apply to workspaces that have no plan here")
	exampleFile  = regexp.MustCompile(`(?i)example|sample|template|(^|/)tests/`)
)

// checkWorkspaces fails if the root is also applied with other lists, for which moves by key would be wrong.
func (t *trial) checkWorkspaces() error {
	head, concerned := t.run.Head, t.concerned()
	saved := slices.DeleteFunc(slices.Clone(concerned), func(change *plan.Change) bool { return t.expect.saves[change] == nil })
	byPosition := len(t.expect.readdressed) > 0 || slices.ContainsFunc(saved, func(change *plan.Change) bool {
		return slices.ContainsFunc(addrs.PathOf(change.Address), func(step addrs.Step) bool {
			_, indexed := step.Key.Index()
			return indexed
		})
	})
	inputs, byWorkspace := t.inputsBehind(concerned)
	planned := t.review.RunsOf(head.Home)
	if byWorkspace && byPosition && len(planned) == 1 {
		return errWorkspace
	}
	for _, name := range head.VarFilesBelow() {
		file := head.Repo.File(path.Join(head.Home, name))
		if file == nil || exampleFile.MatchString(name) || slices.ContainsFunc(planned, func(run *rule.Run) bool { return madeWith(run, file) }) {
			continue
		}
		other := head.With(head.Repo, source.Options{FromFiles: source.AllVariables, VarFiles: []string{name}})
		differs := slices.ContainsFunc(inputs, func(name string) bool {
			ours, _ := source.Unmark(head.Top.Variable(name))
			theirs, _ := source.Unmark(other.Top.Variable(name))
			return file.Body.Attributes[name] != nil && !theirs.Type().IsPrimitiveType() && !sameInput(ours, theirs)
		})
		if differs && (byPosition || slices.ContainsFunc(saved, func(change *plan.Change) bool { return !other.Agrees(change) })) {
			return fmt.Errorf("%s gives this root other instances, which the moves would also apply to. Plan with it too: a fix is offered if both plans need the same moves", file.Path)
		}
	}
	return nil
}

// inputsBehind returns the root variables behind the count and for_each of the blocks that lead to some changes.
func (t *trial) inputsBehind(changes []*plan.Change) (names []string, byWorkspace bool) {
	follow := func(scope *source.Scope, expr hclsyntax.Expression) {
		byWorkspace = byWorkspace || picksByWorkspace(expr)
		for _, step := range scope.Follow(expr) {
			if step.Kind == source.VariableStep && step.Scope.Parent == nil && !slices.Contains(names, step.Name) {
				names = append(names, step.Name)
			}
			byWorkspace = byWorkspace || step.Definition != nil && picksByWorkspace(step.Definition.Expr)
		}
	}
	head, seen := t.run.Head, map[string]bool{}
	for _, change := range changes {
		at := addrs.PathOf(change.Address)
		if !at.Keyed() || seen[at.Config()] {
			continue
		}
		seen[at.Config()] = true
		for depth, block := range head.Blocks(at) {
			scope := head.Scope(at[:depth].Modules())
			if block.Repetition() != nil {
				follow(scope, block.Repetition().Expr)
			}
			// Any argument of a module whose text is not here may be its list.
			if head.Unseen(at) == depth+1 {
				source.Expressions(block.Syntax.Body, func(argument *hclsyntax.Attribute) { follow(scope, argument.Expr) })
			}
		}
	}
	return names, byWorkspace
}

// madeWith reports whether the plan names the variable file, or has all of its values.
func madeWith(run *rule.Run, file *source.File) bool {
	if slices.Contains(run.Head.VarFiles(), file) {
		return true
	}
	for name, assignment := range file.Body.Attributes {
		if planned, _ := source.Unmark(run.Head.Top.Variable(name)); !sameInput(planned, source.Literal(assignment.Expr)) {
			return false
		}
	}
	return true
}

// picksByWorkspace reports whether terraform.workspace chooses something. As a part of a name it changes no position.
func picksByWorkspace(expr hclsyntax.Expression) bool {
	uses := 0
	for _, reference := range expr.Variables() {
		if reference.RootName() == "terraform" {
			uses++
		}
	}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if template, ok := node.(*hclsyntax.TemplateExpr); ok {
			for _, part := range template.Parts {
				if reference, ok := part.(*hclsyntax.ScopeTraversalExpr); ok && reference.Traversal.RootName() == "terraform" {
					uses--
				}
			}
		}
		return nil
	})
	return uses > 0
}
