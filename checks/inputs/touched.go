package inputs

import (
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// scopes yields the root module and one instance of each call below it whose source is in the repository.
func scopes(root *source.Root) iter.Seq[*source.Scope] {
	// Calls can multiply at every level, so a module is entered only this often.
	const mostVisits = 256
	return func(yield func(*source.Scope) bool) {
		if root == nil {
			return
		}
		visits := map[*source.Module]int{}
		for queue := []*source.Scope{root.Top}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			if visits[queue[0].Module]++; visits[queue[0].Module] > mostVisits {
				continue
			}
			for _, call := range queue[0].Module.Blocks("module") {
				if child := queue[0].Child(call.Name(), addrs.Key{}); child != nil {
					queue = append(queue, child)
				}
			}
		}
	}
}

// passedAlong returns where a variable is given, and then each variable or local that the value is merely taken from.
func passedAlong(scope *source.Scope, name string) []*hclsyntax.Attribute {
	var chain []*hclsyntax.Attribute
	for given, owner := scope.Given(name), scope.Parent; given != nil && !slices.Contains(chain, given); {
		chain = append(chain, given)
		if owner == nil {
			break
		}
		switch kind, next := bareReference(given.Expr); kind {
		case "var":
			given, owner = owner.Given(next), owner.Parent
		case "local":
			given = owner.Module.Locals[next]
		default:
			given = nil
		}
	}
	return chain
}

// bareReference splits an expression that is nothing but var.NAME, local.NAME or the like.
func bareReference(expr hclsyntax.Expression) (kind, name string) {
	if reference, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok && len(reference.Traversal) == 2 {
		if names := source.Names(reference.Traversal); len(names) == 2 {
			return names[0], names[1]
		}
	}
	return "", ""
}

// variablesInQuestion returns the variables that the change touches, or whose value failed the plan, each once.
func variablesInQuestion(in *rule.Input) questioned {
	var found questioned
	seen := map[*source.Block]bool{}
	for scope := range scopes(in.Head) {
		if scope.Module.Broken {
			continue
		}
		before := in.Base.Scope(scope.Path)
		for _, variable := range scope.Module.Blocks("variable") {
			if !seen[variable] && (in.BaseRepo != nil && touched(variable, scope, before, in) || failedOn(variable, scope, in)) {
				seen[variable], found = true, append(found, variable)
			}
		}
	}
	return found
}

type questioned []*source.Block

// touched reports whether a variable's block or its argument is new or different. Before is nil for a new call.
func touched(variable *source.Block, scope, before *source.Scope, in *rule.Input) bool {
	module := in.BaseRepo.Module(scope.Module.Dir)
	if before != nil {
		module = before.Module
	}
	if module == nil || module.Variables[variable.Name()] == nil ||
		!sameText(in.HeadRepo, variable.Range, in.BaseRepo, module.Variables[variable.Name()].Range) {
		return true
	}
	now := passedAlong(scope, variable.Name())
	if before == nil {
		return len(now) > 0 && now[0] != variable.Arguments["default"]
	}
	return !slices.EqualFunc(now, passedAlong(before, variable.Name()), func(a, b *hclsyntax.Attribute) bool {
		return sameText(in.HeadRepo, a.Expr.Range(), in.BaseRepo, b.Expr.Range())
	})
}

// sameText disregards spacing, which changes when a neighbouring line does.
func sameText(head *source.Repo, now hcl.Range, base *source.Repo, before hcl.Range) bool {
	a, b := head.File(now.Filename).Text(now), base.File(before.Filename).Text(before)
	return a == b || slices.Equal(strings.Fields(a), strings.Fields(b))
}

// failedOn reports whether an error is about the variable's value: it was rejected, is null in a condition, or makes
// too many blocks.
func failedOn(variable *source.Block, scope *source.Scope, in *rule.Input) bool {
	if !in.Plan.Failed {
		return false
	}
	d := rule.Shared(in, diagnose)
	return slices.ContainsFunc(d.failures, func(f *failure) bool {
		if where, ok := f.validation(d.root); ok {
			return where.Filename == variable.File.Path && variable.Range.Start.Line <= where.Start.Line && where.Start.Line <= variable.Range.End.Line
		}
		switch {
		case f.Summary == "Null condition" || f.Summary == "Operation failed" || f.Summary == "Invalid operand":
			return slices.ContainsFunc(usesOf(variable), func(u use) bool { return f.within(u.attribute.SrcRange) }) &&
				scope.Variable(variable.Name()).IsNull()
		case strings.HasPrefix(f.Summary, "Too many"):
			feeds, _ := singleBlocksFed(variable)
			return slices.ContainsFunc(feeds, func(feed feed) bool { return f.within(feed.dynamic.Range()) })
		default:
			return false
		}
	})
}

// aboutVariable starts a finding that is the same from every root that uses the variable's module.
func aboutVariable(variable *source.Block) finding.Finding {
	return finding.Finding{Location: rule.At(variable.Syntax.DefRange()), Subject: variable.Module.Dir + ": var." + variable.Name()}
}
