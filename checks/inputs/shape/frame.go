package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// frame is one instance of a module.
type frame struct {
	*tracer
	scope *source.Scope
	// caller is where the call's arguments are evaluated.
	caller   env
	values   map[string]*locatedValue
	children map[string][]*frame
}

func newFrame(t *tracer, scope *source.Scope, caller env) *frame {
	return &frame{tracer: t, scope: scope, caller: caller, values: map[string]*locatedValue{}, children: map[string][]*frame{}}
}

func (f *frame) walk(visit func(*frame)) {
	if f.steps++; f.spent() {
		return
	}
	visit(f)
	for _, call := range f.scope.Module.Blocks("module") {
		for _, child := range f.instancesOf(call) {
			child.walk(visit)
		}
	}
}

func (f *frame) instancesOf(call *source.Block) []*frame {
	if children, ok := f.children[call.Name()]; ok {
		return children
	}
	f.children[call.Name()] = nil
	scope := f.scope.Child(call.Name(), addrs.Key{})
	if scope == nil {
		return nil
	}
	varies := false
	for _, argument := range call.Arguments {
		varies = varies || source.RefersTo(argument.Expr, "each") || source.RefersTo(argument.Expr, "count")
	}
	var children []*frame
	for _, instance := range (env{frame: f}).repeat(call) {
		if children = append(children, newFrame(f.tracer, scope, instance)); !varies {
			break
		}
	}
	f.children[call.Name()] = children
	return children
}

// cached computes a named value once. Its errors are its own, whichever try first asks for it.
func (f *frame) cached(name string, compute func() *locatedValue) *locatedValue {
	if value, ok := f.values[name]; ok {
		return value
	}
	guarded, failed := f.guarded, f.failed
	defer func() { f.guarded, f.failed = guarded, failed }()
	f.guarded, f.values[name] = false, unknown()
	value := compute()
	f.values[name] = value
	return value
}

func (f *frame) local(name string) *locatedValue {
	return f.cached("local."+name, func() *locatedValue { return env{frame: f}.attribute("local."+name, f.scope.Module.Locals[name]) })
}

func (f *frame) output(name string) *locatedValue {
	return f.cached("output."+name, func() *locatedValue {
		output := f.scope.Module.Outputs[name]
		if output == nil {
			return unknown()
		}
		value := env{frame: f}.attribute("output."+name, output.Arguments["value"])
		if source.IsTrue(output.Argument("sensitive")) {
			value.hide()
		}
		return value
	})
}

func (f *frame) evaluateBlocks() {
	e := env{frame: f}
	for _, block := range f.scope.Module.Blocks("locals", "variable", "output", "provider", "resource", "data", "module") {
		switch block.Syntax.Type {
		case "locals":
			source.Expressions(block.Syntax.Body, func(local *hclsyntax.Attribute) { f.local(local.Name) })
		case "variable":
			e.body(&hclsyntax.Body{Blocks: block.Nested("validation")})
		default:
			for _, instance := range e.repeat(block) {
				instance.body(block.Syntax.Body)
			}
		}
	}
}

// repeat returns the surroundings of each of a block's instances. An unknown repetition has one, with unknown values.
func (e env) repeat(block *source.Block) []env {
	repetition := block.Repetition()
	if repetition == nil {
		return []env{e}
	}
	value := e.attribute("", repetition)
	if repetition.Name == "count" {
		value = fromValue(e.scalar(value, cty.Number, repetition.Expr.Range(), "Incorrect value type", "Invalid count argument"))
	}
	var instances []env
	switch kind := value.kind(); {
	case kind == unknownKind:
		return []env{e.with("each", unknown()).with("count", unknown())}
	case repetition.Name == "count":
		count, _ := value.value.AsBigFloat().Int64()
		for i := int64(0); i < count && !e.spent(); i++ {
			e.steps += instanceSteps
			instances = append(instances, e.with("count", object(map[string]*locatedValue{"index": fromValue(cty.NumberIntVal(i))})))
		}
	case kind == Map || kind == List && value.value.Type().IsSetType():
		e.met(value, repetition.Expr.Range())
		for key, element := range value.entries() {
			e.steps += instanceSteps
			if kind == List && key.kind() != String && key.kind() != unknownKind {
				e.reject(key, Constraint{Kind: String}, repetition.Expr.Range(), "Invalid for_each set argument")
				continue
			}
			instances = append(instances, e.with("each", object(map[string]*locatedValue{"key": key, "value": element})))
		}
	default:
		e.reject(value, Constraint{Kind: Map}, repetition.Expr.Range(), "Invalid for_each argument")
	}
	return instances
}

// instanceSteps is what one instance costs, so that the limit on steps bounds memory too.
const instanceSteps = 16

// metaArguments hold no value, or one that repeat has evaluated.
var metaArguments = []string{"count", "for_each", "depends_on", "provider", "providers", "ignore_changes", "replace_triggered_by"}

func (e env) body(body *hclsyntax.Body) {
	source.Expressions(&hclsyntax.Body{Attributes: body.Attributes}, func(argument *hclsyntax.Attribute) {
		if !slices.Contains(metaArguments, argument.Name) {
			e.argument(argument)
		}
	})
	for _, nested := range body.Blocks {
		switch {
		case nested.Body == nil:
		case nested.Type == "dynamic" && len(nested.Labels) == 1:
			e.dynamic(nested)
		default:
			e.body(nested.Body)
		}
	}
}

func (e env) argument(argument *hclsyntax.Attribute) {
	value := e.attribute("", argument)
	if e.expected == nil {
		return
	}
	if kind, known := e.expected(argument); known {
		e.demand(value, kind, argument.Expr.Range(), "Incorrect attribute value type")
	}
}

func (e env) dynamic(block *hclsyntax.Block) {
	repetition := block.Body.Attributes["for_each"]
	collection := e.attribute("", repetition)
	if repetition == nil || !e.iterable(collection, Collection, repetition.Expr.Range(), "Invalid dynamic for_each value") {
		return
	}
	for key, value := range collection.entries() {
		instance := e.with(Iterator(block), object(map[string]*locatedValue{"key": key, "value": value}))
		instance.body(&hclsyntax.Body{Blocks: block.Body.Blocks})
	}
}

// Iterator returns the name by which a dynamic block's content knows the current element.
func Iterator(dynamic *hclsyntax.Block) string {
	if iterator := dynamic.Body.Attributes["iterator"]; iterator != nil {
		return hcl.ExprAsKeyword(iterator.Expr)
	}
	return dynamic.Labels[0]
}
