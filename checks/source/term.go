package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
)

// maxHops bounds the references that Defined goes through, which broken source can make a cycle of.
const maxHops = 256

// Term is an expression in one instance of a block, or the part of it that a reference picks.
// Where Follow reads all references, a Term leads only to what this one value is made from.
type Term struct {
	Scope *Scope
	Expr  hclsyntax.Expression

	// block and key give count and each. A local or an output has neither.
	block *Block
	key   addrs.Key
	// bound are the names of the for expressions around the term, whose values are unknown.
	bound  []string
	picked hcl.Traversal
}

// TermID is equal for terms that are certain to have one value.
type TermID struct {
	scope  *Scope
	expr   hclsyntax.Expression
	key    addrs.Key
	picked string
}

// TermsAt returns what sets an instance's attribute or nested block, as Block.ExpressionsAt does.
func (r *Root) TermsAt(address addrs.Address, path string) []Term {
	block := r.Block(address)
	if block == nil {
		return nil
	}
	return Term{Scope: r.Scope(address.Module), block: block, key: address.Key}.beside(block.ExpressionsAt(path)...)
}

// Sets reports whether an instance gives an argument a value or has such a nested block, and whether a no is sure.
func (r *Root) Sets(address addrs.Address, name string) (set, sure bool) {
	block := r.Block(address)
	if block == nil {
		return false, false
	}
	place := Term{Scope: r.Scope(address.Module), block: block, key: address.Key}
	if argument := block.Argument(name); argument != nil {
		return !place.at(argument, nil).Value().IsNull(), true
	}
	set, sure = len(block.Nested(name)) > 0, true
	for _, dynamic := range block.Nested("dynamic") {
		if over := dynamic.Body.Attributes["for_each"]; over != nil && slices.Equal(dynamic.Labels, []string{name}) {
			collection, _ := place.at(over.Expr, nil).Value().Unmark()
			known := collection.IsKnown() && !collection.IsNull() && collection.CanIterateElements()
			set, sure = set || known && collection.LengthInt() > 0, sure && known
		}
	}
	return set, sure
}

// ID lets a walk over the terms of many instances do their common part once.
func (t Term) ID() TermID { return TermID{t.Scope, t.Expr, t.usedKey(), spell(t.picked)} }

// Whole returns the term without what is picked from it.
func (t Term) Whole() Term {
	t.picked = nil
	return t
}

func (t Term) usedKey() addrs.Key {
	if slices.ContainsFunc(t.Scope.Root.Traversals(t.Expr), func(reference hcl.Traversal) bool {
		return reference.RootName() == "each" || reference.RootName() == "count"
	}) {
		return t.key
	}
	return addrs.Key{}
}

// Value is unknown where it cannot be worked out. Of a splat that is picked, it is the whole collection.
func (t Term) Value() cty.Value {
	value := t.Scope.cached(fmt.Sprintf("term %p%s", t.Expr, t.usedKey()), func() cty.Value {
		names := map[string]cty.Value{}
		if t.block != nil {
			names = t.Scope.Instance(t.block, t.key).Names()
		}
		for _, name := range t.bound {
			names[name] = cty.DynamicVal
		}
		value, problems := t.Scope.Evaluate(t.Expr, names)
		if problems.HasErrors() {
			return cty.DynamicVal
		}
		return value
	})
	for _, step := range t.picked {
		if isSplat(step) {
			break
		}
		var problems hcl.Diagnostics
		if value, problems = step.TraversalStep(value); problems.HasErrors() {
			return cty.DynamicVal
		}
	}
	return value
}

// beside returns other expressions of the same place, whole.
func (t Term) beside(exprs ...hclsyntax.Expression) []Term {
	terms := make([]Term, 0, len(exprs))
	for _, expr := range exprs {
		if expr != nil {
			terms = append(terms, t.at(expr, nil))
		}
	}
	return terms
}

func (t Term) at(expr hclsyntax.Expression, picked hcl.Traversal) Term {
	t.Expr, t.picked = expr, picked
	return t
}

// Defined follows the term through all that only hands a value on: locals, variables, outputs, each.value,
// a known index, and a condition that is known. It ends at a resource, or at an expression that computes something.
func (t Term) Defined() Term {
	for range maxHops {
		next, ok := t.handedOnBy()
		if !ok || next.Expr == nil {
			break
		}
		t = next
	}
	return t
}

func (t Term) handedOnBy() (Term, bool) {
	first, rest := firstOf(t.picked)
	switch e := t.Expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return t.at(e.Expression, t.picked), true
	case *hclsyntax.TemplateWrapExpr:
		return t.at(e.Wrapped, t.picked), true
	case *hclsyntax.RelativeTraversalExpr:
		return t.at(e.Source, slices.Concat(e.Traversal, t.picked)), true
	case *hclsyntax.IndexExpr:
		key, known := t.constant(e.Key)
		return t.at(e.Collection, slices.Concat(hcl.Traversal{hcl.TraverseIndex{Key: key}}, t.picked)), known
	case *hclsyntax.ConditionalExpr:
		condition, known := t.constant(e.Condition)
		if known && condition.RawEquals(cty.True) {
			return t.at(e.TrueResult, t.picked), true
		}
		return t.at(e.FalseResult, t.picked), known && condition.RawEquals(cty.False)
	case *hclsyntax.SplatExpr:
		each, ok := e.Each.(*hclsyntax.RelativeTraversalExpr)
		if !ok || each.Source != hclsyntax.Expression(e.Item) {
			break
		}
		var which hcl.Traverser = hcl.TraverseSplat{}
		if len(t.picked) > 0 {
			which = t.picked[0]
		}
		return t.at(e.Source, slices.Concat(hcl.Traversal{which}, each.Traversal, rest)), true
	case *hclsyntax.TupleConsExpr:
		if index, ok := first.Index(); ok && index >= 0 && index < len(e.Exprs) {
			return t.at(e.Exprs[index], rest), true
		}
	case *hclsyntax.ObjectConsExpr:
		for i := len(e.Items) - 1; i >= 0 && !first.IsZero(); i-- {
			if key, known := t.constant(e.Items[i].KeyExpr); !known || addrs.KeyOf(key) == first {
				return t.at(e.Items[i].ValueExpr, rest), known
			}
		}
	case *hclsyntax.ScopeTraversalExpr:
		if ref, ok := t.ref(); ok {
			return t.definitionOf(ref)
		}
	}
	return t, false
}

func (t Term) constant(expr hclsyntax.Expression) (cty.Value, bool) {
	value, _ := t.at(expr, nil).Value().Unmark()
	return value, value.IsKnown() && !value.IsNull() && value.Type().IsPrimitiveType()
}

// ref returns the reference that the term is, with all that is picked from it.
func (t Term) ref() (addrs.Ref, bool) {
	traversal, ok := t.Expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || slices.Contains(t.bound, traversal.Traversal.RootName()) {
		return addrs.Ref{}, false
	}
	ref, ok := addrs.ParseRef(traversal.Traversal)
	ref.Rest = slices.Concat(ref.Rest, t.picked)
	return ref, ok
}

func (t Term) definitionOf(ref addrs.Ref) (Term, bool) {
	s := t.Scope
	switch {
	case ref.Kind == addrs.Local && s.Module.Locals[ref.Name] != nil:
		return Term{Scope: s, Expr: s.Module.Locals[ref.Name].Expr, picked: ref.Rest}, true
	case ref.Kind == addrs.Variable && s.Parent != nil:
		return Term{Scope: s.Parent, Expr: s.Call.Argument(ref.Name), block: s.Call, key: s.Path[len(s.Path)-1].Key, picked: ref.Rest}, true
	case ref.Kind == addrs.Each && ref.Name == "value" && t.block != nil:
		name, _ := t.key.Name()
		return Term{Scope: s, Expr: t.block.Argument("for_each"), picked: slices.Concat(hcl.Traversal{hcl.TraverseAttr{Name: name}}, ref.Rest)}, true
	case ref.Kind == addrs.Module && s.Module.Calls[ref.Name] != nil:
		call := s.Module.Calls[ref.Name]
		key, _ := firstOf(ref.Rest)
		if outputs, _ := t.outputsOf(ref); len(outputs) == 1 && (call.Repetition() == nil || !key.IsZero()) {
			return outputs[0], true
		}
	}
	return t, false
}

// selected returns the instances of a block that some steps lead to, and the steps that are left.
func (s *Scope) selected(block *Block, steps hcl.Traversal) (keys []addrs.Key, rest hcl.Traversal) {
	key, rest := firstOf(steps)
	switch {
	case block.Repetition() == nil && (len(steps) == 0 || !isSplat(steps[0])):
		return []addrs.Key{{}}, steps
	case !key.IsZero():
		return []addrs.Key{key}, rest
	}
	instances, _ := s.Instances(block)
	for _, instance := range instances {
		keys = append(keys, instance.Key)
	}
	return keys, rest
}

// outputsOf fails if the module's text is not here.
func (t Term) outputsOf(ref addrs.Ref) (terms []Term, ok bool) {
	keys, steps := t.Scope.selected(t.Scope.Module.Calls[ref.Name], ref.Rest)
	wanted, rest := firstOf(steps)
	for _, key := range keys {
		child := t.Scope.Child(ref.Name, key)
		if child == nil {
			return nil, false
		}
		for _, output := range child.Module.Blocks("output") {
			if value := output.Argument("value"); value != nil && (wanted.IsZero() || wanted == addrs.NameKey(output.Name())) {
				terms = append(terms, Term{Scope: child, Expr: value, picked: rest})
			}
		}
	}
	return terms, len(terms) > 0
}

// Reads returns the instances of the resource or data source that the term refers to, and the attribute, or "" for all.
func (t Term) Reads() (instances []addrs.Address, attribute string) {
	ref, ok := t.ref()
	block := t.Scope.Module.Resources[ref.Name]
	if !ok || block == nil {
		return nil, ""
	}
	keys, steps := t.Scope.selected(block, ref.Rest)
	for _, key := range keys {
		address := ref.In(t.Scope.Path)
		address.Key = key
		instances = append(instances, address)
	}
	first, _ := firstOf(steps)
	attribute, _ = first.Name()
	return instances, attribute
}

// firstOf returns the first step as a key, which is zero for none and for a splat.
func firstOf(steps hcl.Traversal) (addrs.Key, hcl.Traversal) {
	if len(steps) == 0 {
		return addrs.Key{}, nil
	}
	switch step := steps[0].(type) {
	case hcl.TraverseAttr:
		return addrs.NameKey(step.Name), steps[1:]
	case hcl.TraverseIndex:
		return addrs.KeyOf(step.Key), steps[1:]
	default:
		return addrs.Key{}, steps[1:]
	}
}

func isSplat(step hcl.Traverser) bool {
	_, splat := step.(hcl.TraverseSplat)
	return splat
}

func spell(steps hcl.Traversal) string {
	var text strings.Builder
	for len(steps) > 0 {
		var key addrs.Key
		key, steps = firstOf(steps)
		text.WriteString("." + key.String())
	}
	return text.String()
}
