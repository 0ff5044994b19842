package upgrade

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// mostInstances is how many instances of one block are compared.
const mostInstances = 64

// unseen stands for whatever a downloaded module holds.
var unseen = addrs.Step{Name: "downloaded.objects"}

// object is one resource instance that a user has, or one instance of a call to a downloaded module.
type object struct {
	at       addrs.Path
	scope    *source.Scope
	block    *source.Block
	instance source.Instance
	// supposed is set when a count or for_each on the way is not known, so that the object stands for any instance.
	supposed bool
	settings *settings
}

// kind is equal for objects that a moved block can join.
func (o *object) kind() string {
	if o.block.Syntax.Type == "module" {
		address, _, _ := strings.Cut(o.block.Source(), "?")
		return "module " + address
	}
	return o.block.Syntax.Labels[0]
}

// objectsOf lists what a root declares.
func objectsOf(root *source.Root) []*object {
	var objects []*object
	var visit func(scope *source.Scope, supposed bool)
	visit = func(scope *source.Scope, supposed bool) {
		for _, block := range scope.Module.Blocks("resource", "module") {
			instances, known := scope.Instances(block)
			if !known {
				instances = supposedInstances(scope, block)
			}
			for _, instance := range instances[:min(len(instances), mostInstances)] {
				o := &object{at: scope.PathOf(block, instance.Key), scope: scope, block: block, instance: instance, supposed: supposed || !known}
				if block.Syntax.Type == "module" {
					if child := scope.Child(block.Name(), instance.Key); child != nil {
						visit(child, o.supposed)
						continue
					}
					o.at = append(slices.Clip(o.at), unseen)
				}
				objects = append(objects, o)
			}
		}
	}
	visit(root.Top, false)
	return objects
}

// anyKey stands for a for_each key that is not known.
var anyKey = addrs.NameKey("KEY")

func supposedInstances(scope *source.Scope, block *source.Block) []source.Instance {
	if instances, fixed := fixedInstances(scope, block); fixed {
		return instances
	}
	if block.Repetition().Name == "count" {
		return []source.Instance{{Key: addrs.IndexKey(0), Value: cty.DynamicVal}}
	}
	return []source.Instance{{Key: anyKey, Value: cty.DynamicVal}}
}

// fixedInstances returns the instances of a block that has no others, whatever its conditions come to.
func fixedInstances(scope *source.Scope, block *source.Block) ([]source.Instance, bool) {
	if instances, known := scope.Instances(block); known {
		return instances, true
	}
	var only []source.Instance
	for _, branch := range branchesOf(scope.Module, block.Repetition().Expr, map[string]bool{}) {
		instances, known := scope.InstancesIf(block, branch)
		if !known || len(instances) > 0 && len(only) > 0 {
			return nil, false
		}
		only = append(only, instances...)
	}
	return only, true
}

// branchesOf returns the expressions among which conditions choose.
func branchesOf(module *source.Module, expr hclsyntax.Expression, seen map[string]bool) []hclsyntax.Expression {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return branchesOf(module, expr.Expression, seen)
	case *hclsyntax.ConditionalExpr:
		return append(branchesOf(module, expr.TrueResult, seen), branchesOf(module, expr.FalseResult, seen)...)
	case *hclsyntax.ForExpr:
		// A filter takes keys away, and changes none.
		unfiltered := *expr
		unfiltered.CondExpr = nil
		return []hclsyntax.Expression{&unfiltered}
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "toset" && len(expr.Args) == 1 {
			return branchesOf(module, expr.Args[0], seen)
		}
	case *hclsyntax.ScopeTraversalExpr:
		if ref, ok := addrs.ParseRef(expr.Traversal); ok && ref.Kind == addrs.Local && len(ref.Rest) == 0 && !seen[ref.Name] && module.Locals[ref.Name] != nil {
			seen[ref.Name] = true
			return branchesOf(module, module.Locals[ref.Name].Expr, seen)
		}
	}
	return []hclsyntax.Expression{expr}
}

// missingStep returns the first step of an address that a root is certain not to declare, or -1.
// Of a supposed object's keys only the kind counts.
func missingStep(root *source.Root, at addrs.Path, supposed bool) int {
	scope := root.Top
	for i, step := range at {
		block := scope.Module.Block(step.Name)
		if block == nil {
			return i
		}
		_, indexed := step.Key.Index()
		_, named := step.Key.Name()
		if indexed != (block.Arguments["count"] != nil) || named != (block.Arguments["for_each"] != nil) {
			return i
		}
		instances, known := fixedInstances(scope, block)
		_, declared := slices.BinarySearchFunc(instances, step.Key, func(instance source.Instance, key addrs.Key) int { return instance.Key.Compare(key) })
		if known && !declared && (!supposed || named && step.Key != anyKey && len(instances) > 0) {
			return i
		}
		name, _ := step.Call()
		if scope = scope.Child(name, step.Key); scope == nil {
			break
		}
	}
	return -1
}
