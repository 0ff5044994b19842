package churn

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/match"
	"steadyplan/checks/source"
)

var (
	errWorkspace = errors.New("the list depends on the workspace, and the moves would also apply to workspaces that have no plan here")
	exampleFile  = regexp.MustCompile(`(?i)example|sample|template|(^|/)tests/`)
)

// checkWorkspaces fails if the root is also applied with other lists, for which moves by key would be wrong.
func (e *estate) checkWorkspaces(w *rekey.World, j *fixGroup) error {
	pairs := coveredPairs(w, j)
	byPosition := len(j.lists) > 0 || slices.ContainsFunc(pairs, func(pair match.Pair) bool {
		return slices.ContainsFunc(addrs.PathOf(pair.Old.Address), func(step addrs.Step) bool {
			_, indexed := step.Key.Index()
			return indexed
		})
	})
	inputs, byWorkspace := listInputs(w, j, pairs)
	if byWorkspace && byPosition && len(e.users(w.Head.Dir)) == 1 {
		return errWorkspace
	}
	for _, file := range e.unplannedVarFiles(w) {
		other := *w.Head.Plan
		other.Variables, other.VarFiles = nil, []string{strings.TrimPrefix(file.Path, w.Head.Dir+"/")}
		root := e.head.Root(w.Head.Dir, &other)
		differs := slices.ContainsFunc(inputs, func(name string) bool {
			ours, _ := source.Unmark(w.Head.Top.Variable(name))
			theirs, _ := source.Unmark(root.Top.Variable(name))
			return file.Body.Attributes[name] != nil && !theirs.Type().IsPrimitiveType() && !sameInput(ours, theirs)
		})
		if differs && (byPosition || slices.ContainsFunc(pairs, func(pair match.Pair) bool { return !root.Agrees(pair.Old) })) {
			return fmt.Errorf("%s gives this root other instances, which the moves would also apply to. Review its plan along with this one", file.Path)
		}
	}
	return nil
}

// listInputs returns the root variables behind the count and for_each of the blocks that the job concerns.
func listInputs(w *rekey.World, j *fixGroup, pairs []match.Pair) (names []string, byWorkspace bool) {
	follow := func(scope *source.Scope, expr hclsyntax.Expression) {
		byWorkspace = byWorkspace || picksByWorkspace(expr)
		for _, step := range scope.Follow(expr) {
			if step.Kind == source.VariableStep && step.Scope.Parent == nil && !slices.Contains(names, step.Name) {
				names = append(names, step.Name)
			}
			byWorkspace = byWorkspace || step.Definition != nil && picksByWorkspace(step.Definition.Expr)
		}
	}
	for _, l := range j.lists {
		if len(l.group.Blocks) > 0 {
			for _, scope := range w.Scopes(l.group.Blocks[0].Module.Dir) {
				follow(scope, l.group.List())
			}
		}
	}
	seen := map[string]bool{}
	for _, pair := range pairs {
		at := addrs.PathOf(pair.New.Address)
		if seen[at.Config()] {
			continue
		}
		seen[at.Config()] = true
		blocks := w.Head.Blocks(at)
		for depth, block := range blocks {
			scope := w.Head.Scope(at[:depth].Modules())
			if block.Repetition() != nil {
				follow(scope, block.Repetition().Expr)
			}
			// Any argument of a downloaded module may be its list.
			if depth == len(blocks)-1 && len(blocks) < len(at) {
				source.Expressions(block.Syntax.Body, func(argument *hclsyntax.Attribute) { follow(scope, argument.Expr) })
			}
		}
	}
	return names, byWorkspace
}

// unplannedVarFiles returns the variable files in and below the root that no plan of the review was made with.
func (e *estate) unplannedVarFiles(w *rekey.World) []*source.File {
	var files []*source.File
	_ = fs.WalkDir(e.head.FS(), w.Head.Dir, func(name string, entry fs.DirEntry, err error) error {
		switch inside := strings.TrimPrefix(name, w.Head.Dir+"/"); {
		case err != nil || name == w.Head.Dir:
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || strings.Count(inside, "/") > 1 || e.head.Module(name) != nil):
			return fs.SkipDir
		case path.Ext(strings.TrimSuffix(name, ".json")) == ".tfvars" && !exampleFile.MatchString(inside):
			if file := e.head.File(name); file != nil && file.Body != nil && !slices.ContainsFunc(e.worlds, func(w *rekey.World) bool { return madeWith(w, file) }) {
				files = append(files, file)
			}
		}
		return nil
	})
	return files
}

// madeWith reports whether the plan names the variable file, or has all of its values.
func madeWith(w *rekey.World, file *source.File) bool {
	if slices.Contains(w.Head.VarFiles(), file) {
		return true
	}
	for name, assignment := range file.Body.Attributes {
		if planned, _ := source.Unmark(w.Head.Top.Variable(name)); !sameInput(planned, source.Literal(assignment.Expr)) {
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
