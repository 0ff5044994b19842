package verify

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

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
	behind := t.behind(concerned)
	planned := t.review.RunsOf(head.Home)
	if byPosition && len(planned) == 1 && (behind.byWorkspace || behind.namesWorkspace && !t.sameInEveryWorkspace(concerned)) {
		return errWorkspace
	}
	if byPosition && behind.alternatives > len(planned) {
		return errChosen
	}
	names, own := append(head.VarFilesBelow(), head.VarFilesBeside()...), slices.Clone(head.VarFiles())
	if byPosition && t.defaultsDiffer(behind, names) {
		return fmt.Errorf("without %s this root has other instances, which the moves would also apply to", names[0])
	}
	for _, name := range names {
		if file := head.Repo.File(path.Join(head.Home, name)); file != nil && madeWith(t.run, file) {
			own = append(own, file)
		}
	}
	for _, name := range names {
		file := head.Repo.File(path.Join(head.Home, name))
		if file == nil || exampleFile.MatchString(name) || slices.ContainsFunc(planned, func(run *rule.Run) bool { return madeWith(run, file) }) {
			continue
		}
		// What only this plan's files set has its default there.
		setters := append(slices.Clip(own), file)
		other := head.With(head.Repo, source.Options{VarFiles: []string{name}, FromFiles: func(name string) bool {
			return slices.ContainsFunc(setters, func(file *source.File) bool { return file.Body.Attributes[name] != nil })
		}})
		differs := slices.ContainsFunc(behind.inputs, func(name string) bool {
			return file.Body.Attributes[name] != nil && isAnotherList(head.Top.Variable(name), other.Top.Variable(name))
		}) || slices.ContainsFunc(behind.lists, func(l list) bool { return l.differsIn(other) })
		if differs && (byPosition || slices.ContainsFunc(saved, func(change *plan.Change) bool { return !other.Agrees(change) })) {
			return fmt.Errorf("%s gives this root other instances, which the moves would also apply to. Plan with it too: a fix is offered if both plans need the same moves", file.Path)
		}
	}
	return nil
}

// checkParallelLists fails if a list is reordered along with one in another file, for which other workspaces have their own.
func (t *trial) checkParallelLists() error {
	if !t.expect.restores || len(t.draft.Files()) == 1 {
		return nil
	}
	return t.checkWorkspaces()
}

// sameInEveryWorkspace reports whether the changes' instances, before and after the edits, are known without the workspace.
// They are not if its name is a part of a file's or of a key.
func (t *trial) sameInEveryWorkspace(changes []*plan.Change) bool {
	was, is := t.run.Head.InAnyWorkspace(), t.edited.InAnyWorkspace()
	return !slices.ContainsFunc(changes, func(change *plan.Change) bool {
		return change.Stays() && (!was.Settles(change.Address) || !is.Settles(t.expect.address(t.run, addrs.PathOf(change.Address)).Address()))
	})
}

func isAnotherList(ours, theirs cty.Value) bool {
	ours, _ = source.Unmark(ours)
	theirs, _ = source.Unmark(theirs)
	return !theirs.Type().IsPrimitiveType() && !sameInput(ours, theirs)
}

// list is a for_each, or what a count takes the length of.
type list struct {
	scope *source.Scope
	expr  hclsyntax.Expression
}

// differsIn reports whether the list has other entries in another view of its root. An empty one has no object to move.
func (l list) differsIn(other *source.Root) bool {
	scope := other.Scope(l.scope.Path)
	if scope == nil {
		return false
	}
	theirs, _ := source.Unmark(scope.Eval(l.expr, source.Instance{}))
	return theirs.IsKnown() && !theirs.IsNull() && theirs.CanIterateElements() && theirs.LengthInt() > 0 &&
		isAnotherList(l.scope.Eval(l.expr, source.Instance{}), theirs)
}

// repetitions is what lies behind some counts and for_eaches.
type repetitions struct {
	// inputs are variables of the root.
	inputs []string
	lists  []list
	// alternatives is the most lists that something outside the repository chooses among.
	alternatives int
	// byWorkspace is set if terraform.workspace chooses something, and namesWorkspace if it is used at all.
	byWorkspace, namesWorkspace bool
}

func (r *repetitions) follow(scope *source.Scope, expr hclsyntax.Expression, isCount bool) {
	r.note(scope, expr, isCount)
	for _, step := range scope.Follow(expr) {
		switch {
		case step.Kind == source.VariableStep && step.Scope.Parent == nil:
			if !slices.Contains(r.inputs, step.Name) {
				r.inputs = append(r.inputs, step.Name)
			}
		case step.Definition == nil:
		case step.Kind == source.VariableStep:
			r.note(step.Scope.Parent, step.Definition.Expr, isCount)
		default:
			r.note(step.Scope, step.Definition.Expr, isCount)
		}
	}
}

func (r *repetitions) note(scope *source.Scope, expr hclsyntax.Expression, isCount bool) {
	r.byWorkspace = r.byWorkspace || picksByWorkspace(expr)
	r.alternatives = max(r.alternatives, mostAlternatives(scope, expr))
	r.namesWorkspace = r.namesWorkspace || source.RefersTo(expr, "terraform")
	if !isCount {
		return
	}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "length" && len(call.Args) == 1 {
			r.lists = append(r.lists, list{scope, call.Args[0]})
		}
		return nil
	})
}

// behind follows the count and for_each of the blocks that lead to some changes.
func (t *trial) behind(changes []*plan.Change) *repetitions {
	r := &repetitions{}
	head, seen := t.run.Head, map[string]bool{}
	for _, change := range changes {
		at := addrs.PathOf(change.Address)
		if !at.Keyed() || seen[at.Config()] {
			continue
		}
		seen[at.Config()] = true
		for depth, block := range head.Blocks(at) {
			scope := head.Scope(at[:depth].Modules())
			if repetition := block.Repetition(); repetition != nil {
				if r.follow(scope, repetition.Expr, repetition.Name == "count"); repetition.Name == "for_each" {
					r.lists = append(r.lists, list{scope, repetition.Expr})
				}
			}
			// Any argument of a module whose text is not here may be its list.
			if head.Unseen(at) == depth+1 {
				source.Expressions(block.Syntax.Body, func(argument *hclsyntax.Attribute) { r.follow(scope, argument.Expr, false) })
			}
		}
	}
	return r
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
