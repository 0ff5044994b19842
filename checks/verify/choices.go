package verify

import (
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

var errChosen = errors.New("a value from outside the repository chooses among several lists, and the moves would also apply to those that have no plan here")

// mostAlternatives returns how many different lists an expression chooses among by a value that differs between workspaces.
// An empty list has no object to move.
func mostAlternatives(scope *source.Scope, expr hclsyntax.Expression) (most int) {
	count := func(selector hclsyntax.Expression, alternatives func() []cty.Value) {
		if !comesFromOutside(scope, selector) {
			return
		}
		var lists []cty.Value
		for _, each := range alternatives() {
			if holdsEntries(each) && !slices.ContainsFunc(lists, func(other cty.Value) bool { return source.Compare(other, each) == source.Equal }) {
				lists = append(lists, each)
			}
		}
		most = max(most, len(lists))
	}
	value := func(expr hclsyntax.Expression) cty.Value {
		plain, _ := source.Unmark(scope.Eval(expr, source.Instance{}))
		return plain
	}
	entries := func(table hclsyntax.Expression) func() []cty.Value {
		return func() []cty.Value {
			if all := value(table); holdsEntries(all) {
				return all.AsValueSlice()
			}
			return nil
		}
	}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.IndexExpr:
			count(e.Key, entries(e.Collection))
		case *hclsyntax.FunctionCallExpr:
			if e.Name == "lookup" && len(e.Args) > 1 {
				count(e.Args[1], entries(e.Args[0]))
			}
		case *hclsyntax.ConditionalExpr:
			count(e.Condition, func() []cty.Value { return []cty.Value{value(e.TrueResult), value(e.FalseResult)} })
		}
		return nil
	})
	return most
}

func holdsEntries(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && value.CanIterateElements() && value.LengthInt() > 0
}

// comesFromOutside reports whether a value is made from the workspace, or from a single value that no file gives, as after -var.
func comesFromOutside(scope *source.Scope, expr hclsyntax.Expression) bool {
	return source.RefersTo(expr, "terraform") || slices.ContainsFunc(scope.Follow(expr), func(step source.Step) bool {
		if step.Kind == source.VariableStep && step.Scope.Parent == nil {
			return step.Scope.Variable(step.Name).Type().IsPrimitiveType() && scope.Root.SetFromOutside(step.Name)
		}
		return step.Definition != nil && source.RefersTo(step.Definition.Expr, "terraform")
	})
}

// defaultsDiffer reports whether a root that is planned with its only var file has other lists without it.
// One such file suggests a second workspace that needs none.
func (t *trial) defaultsDiffer(behind *repetitions, varFiles []string) bool {
	head := t.run.Head
	if len(varFiles) != 1 || len(head.Plan.VarFiles) != 1 || len(t.review.RunsOf(head.Home)) > 1 {
		return false
	}
	plain := head.With(head.Repo, source.Options{VarFiles: []string{}, FromFiles: source.AllVariables})
	for name := range head.Top.Module.Variables {
		if plain.Top.Given(name) == nil {
			return false
		}
	}
	return slices.ContainsFunc(behind.lists, func(l list) bool { return l.differsIn(plain) })
}
