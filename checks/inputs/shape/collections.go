package shape

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"steadyplan/checks/source"
)

// accessErrors are the titles of a failed attribute access or index. Which one it is depends on conversions on the way.
var accessErrors = []string{
	"Unsupported attribute", "Missing map element", "Invalid index", "Attempt to get attribute from null value", "Attempt to index null value",
}

func (e env) reference(expr *hclsyntax.ScopeTraversalExpr) *locatedValue {
	names, steps := source.Names(expr.Traversal), expr.Traversal
	if value := e.bound(names[0]); value != nil {
		return e.traverse(value, steps[1:])
	}
	switch {
	case len(names) > 1 && names[0] == "var":
		return e.traverse(e.variable(names[1]), steps[2:])
	case len(names) > 1 && names[0] == "local":
		return e.traverse(e.local(names[1]), steps[2:])
	case len(names) > 2 && names[0] == "module":
		if call := e.scope.Module.Calls[names[1]]; call != nil && call.Repetition() == nil && len(e.instancesOf(call)) == 1 {
			return e.traverse(e.instancesOf(call)[0].output(names[2]), steps[3:])
		}
	}
	if e.literalOnly && names[0] != "path" {
		return unknown()
	}
	return e.cached(expr.Range().String(), func() *locatedValue { return e.plain(e.scope.Eval(expr, source.Instance{})) })
}

// plain takes in a value from outside the tracer.
func (e env) plain(marked cty.Value) *locatedValue {
	value, _ := source.Unmark(marked)
	result := fromValue(value)
	e.steps += result.weight
	return result
}

func (e env) traverse(value *locatedValue, steps hcl.Traversal) *locatedValue {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			value = e.access(value, cty.StringVal(step.Name), step.SrcRange)
		case hcl.TraverseIndex:
			value = e.access(value, step.Key, step.SrcRange)
		}
	}
	return value
}

// access reads a part whose key is written in the expression, so that its absence is the collection's fault.
func (e env) access(collection *locatedValue, key cty.Value, where hcl.Range) *locatedValue {
	need := Constraint{Kind: List}
	if key.Type() == cty.String && key.IsKnown() && !key.IsNull() {
		need = Constraint{Kind: Map, Attribute: key.AsString()}
		collection.site.ask(need.Attribute)
	}
	if part := collection.at(key); part != nil {
		e.met(collection, where)
		return part
	}
	if need.Kind == List && collection.kind() == List {
		return e.fail()
	}
	return e.reject(collection, need, where, accessErrors...)
}

// at returns the part that a key selects, or nil.
func (d *locatedValue) at(key cty.Value) *locatedValue {
	value, problems := hcl.Index(d.value, key, nil)
	switch {
	case problems.HasErrors():
		return nil
	case !key.IsKnown() || !d.value.IsKnown():
		return unknown()
	case d.kind() == Map:
		if name, err := convert.Convert(key, cty.String); err == nil && d.fields[name.AsString()] != nil {
			return d.fields[name.AsString()]
		}
	default:
		if number, err := convert.Convert(key, cty.Number); err == nil {
			index, _ := number.AsBigFloat().Int64()
			return d.items[index]
		}
	}
	return fromValue(value)
}

func (e env) indexExpr(expr *hclsyntax.IndexExpr) *locatedValue {
	collection, key := e.eval(expr.Collection), e.eval(expr.Key)
	if part := collection.at(key.value); part != nil {
		e.met(collection, expr.BracketRange)
		return part
	}
	switch {
	case !key.kind().Primitive() && key.kind() != unknownKind:
		return e.reject(key, Constraint{Kind: String}, expr.BracketRange, accessErrors...)
	case key.kind() == String && collection.kind() != Map:
		return e.reject(collection, Constraint{Kind: Map}, expr.BracketRange, accessErrors...)
	case key.kind() == Number && !key.isInput() && collection.kind() != List:
		return e.reject(collection, Constraint{Kind: List}, expr.BracketRange, accessErrors...)
	case collection.kind() != List && collection.kind() != Map:
		return e.reject(collection, Constraint{Kind: Collection}, expr.BracketRange, accessErrors...)
	case !key.isInput() || collection.kind() != Map:
		return e.fail()
	}
	e.steps += instanceSteps * len(collection.fields)
	return e.record(&Mismatch{
		value: key, choices: collection, Site: key.site, Constraint: Constraint{Key: true},
		// Between two inputs, either could be the wrong one, unless the key is a near miss.
		Exact:  !key.isKey || collection.isInput() && misspeltChoice(key, collection) == "",
		Demand: expr.BracketRange, Reported: expr.BracketRange, Summaries: accessErrors,
	})
}

func (e env) splat(expr *hclsyntax.SplatExpr) *locatedValue {
	collection := e.eval(expr.Source)
	items := collection.items
	switch collection.kind() {
	case unknownKind:
		return unknown()
	case List, Null:
	default:
		items = []*locatedValue{collection}
	}
	results := make([]*locatedValue, len(items))
	for i, item := range items {
		results[i] = e.with(splatItem, item).eval(expr.Each)
	}
	return tuple(results)
}

// iterable reports whether a value is known and has elements to visit. Likely is what the expression seems to want.
func (e env) iterable(collection *locatedValue, likely Kind, where hcl.Range, summaries ...string) bool {
	switch collection.kind() {
	case unknownKind:
		return false
	case List, Map:
		e.met(collection, where)
		return true
	default:
		e.reject(collection, Constraint{Kind: likely, iterated: true}, where, summaries...)
		return false
	}
}

func (e env) forExpr(expr *hclsyntax.ForExpr) *locatedValue {
	collection, likely := e.eval(expr.CollExpr), Collection
	if expr.KeyVar == "" {
		likely = List
	}
	if !e.iterable(collection, likely, expr.CollExpr.Range(), "Iteration over non-iterable value", "Iteration over null value") {
		return unknown()
	}
	var items []*locatedValue
	groups, known := map[string][]*locatedValue{}, true
	for key, value := range collection.entries() {
		turn := e.with(expr.KeyVar, key).with(expr.ValVar, value)
		if expr.CondExpr != nil {
			keep := e.scalar(turn.eval(expr.CondExpr), cty.Bool, expr.CondExpr.Range(), "Invalid 'for' condition")
			if known = known && keep.IsKnown(); !keep.RawEquals(cty.True) {
				continue
			}
		}
		item := turn.into(e.within.computed(expr.ValExpr))
		if expr.KeyExpr == nil {
			items = append(items, item)
		} else if name := e.scalar(turn.eval(expr.KeyExpr), cty.String, expr.KeyExpr.Range(), "Invalid object key"); name.IsKnown() {
			groups[name.AsString()] = append(groups[name.AsString()], item)
		} else {
			known = false
		}
	}
	switch {
	case !known:
		return unknown()
	case expr.KeyExpr == nil:
		return tuple(items)
	}
	fields := make(map[string]*locatedValue, len(groups))
	for name, group := range groups {
		if fields[name] = group[0]; expr.Group {
			fields[name] = tuple(group)
		} else if len(group) > 1 {
			return e.fail()
		}
	}
	return object(fields)
}
