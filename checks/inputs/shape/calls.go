package shape

import (
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

var (
	callErrors = []string{"Invalid function argument", "Error in function call", "Invalid expanding argument value"}

	anything = cty.DynamicPseudoType
	anyList  = cty.List(anything)
	anyMap   = cty.Map(anything)
	strList  = cty.List(cty.String)
)

// parameters are the types that functions ask for. The last stands for all further arguments.
var parameters = map[string][]cty.Type{
	"keys": {anyMap}, "values": {anyMap}, "merge": {anyMap}, "tomap": {anyMap}, "lookup": {anyMap, cty.String, anything},
	"transpose": {cty.Map(strList)}, "zipmap": {strList, anyList},

	"concat": {anyList}, "flatten": {anyList}, "distinct": {anyList}, "tolist": {anyList}, "toset": {anyList}, "one": {anyList},
	"reverse": {anyList}, "coalescelist": {anyList}, "setproduct": {anyList}, "setunion": {anyList}, "setsubtract": {anyList},
	"setintersection": {anyList}, "contains": {anyList, anything}, "index": {anyList, anything}, "element": {anyList, cty.Number},
	"slice": {anyList, cty.Number}, "chunklist": {anyList, cty.Number}, "compact": {strList}, "sort": {strList},
	"join": {cty.String, strList}, "sum": {cty.List(cty.Number)}, "alltrue": {cty.List(cty.Bool)}, "anytrue": {cty.List(cty.Bool)},

	"lower": {cty.String}, "upper": {cty.String}, "title": {cty.String}, "split": {cty.String}, "replace": {cty.String},
	"trim": {cty.String}, "trimspace": {cty.String}, "trimprefix": {cty.String}, "trimsuffix": {cty.String}, "regex": {cty.String},
	"regexall": {cty.String}, "startswith": {cty.String}, "endswith": {cty.String}, "strcontains": {cty.String}, "md5": {cty.String},
	"sha1": {cty.String}, "sha256": {cty.String}, "base64encode": {cty.String}, "basename": {cty.String}, "tostring": {cty.String},
	"format": {cty.String},
	"substr": {cty.String, cty.Number}, "cidrsubnet": {cty.String, cty.Number}, "cidrhost": {cty.String, cty.Number},

	"tonumber": {cty.Number}, "range": {cty.Number}, "min": {cty.Number}, "max": {cty.Number}, "tobool": {cty.Bool},
}

// rearranging functions return their arguments' own elements.
var rearranging = []string{
	"concat", "flatten", "distinct", "values", "keys", "one", "reverse", "coalesce", "coalescelist", "element", "slice", "chunklist",
	"compact", "sort", "setproduct", "setunion", "setsubtract", "setintersection", "zipmap",
}

// unifying functions need the elements of an argument to be alike.
var unifying = []string{"distinct", "tolist", "toset", "tomap", "setproduct", "setunion", "setsubtract", "setintersection"}

func (e env) call(expr *hclsyntax.FunctionCallExpr) *locatedValue {
	if expr.Name == "try" || expr.Name == "can" {
		return e.guard(expr)
	}
	args := make([]*locatedValue, len(expr.Args))
	for i, arg := range expr.Args {
		args[i] = e.eval(arg)
	}
	if last := len(args) - 1; expr.ExpandFinal && last >= 0 {
		if !e.demand(args[last], anyList, expr.Args[last].Range(), callErrors...) || args[last].kind() != List {
			return unknown()
		}
		args = append(args[:last], args[last].items...)
	}
	switch {
	case expr.Name == "lookup" && len(args) > 1 && args[0].kind() == Map && args[1].kind() == String:
		return e.lookup(expr, args)
	case expr.Name == "coalesce" && len(args) > 1 && args[0].kind().clashes(args[len(args)-1].kind()):
		return e.reject(args[0], Constraint{Kind: args[len(args)-1].kind()}, expr.Range(), callErrors...)
	case expr.Name == "sensitive" && len(args) == 1:
		args[0].hide()
		return args[0]
	case expr.Name == "nonsensitive" && len(args) == 1:
		return args[0]
	}

	direct := *expr
	direct.Args, direct.ExpandFinal = make([]hclsyntax.Expression, len(args)), false
	for i, arg := range args {
		e.steps += arg.weight
		direct.Args[i] = &hclsyntax.LiteralValueExpr{Val: arg.value, SrcRange: expr.Range()}
	}
	value, problems := e.scope.Evaluate(&direct, nil)
	if problems.HasErrors() {
		return e.blameArguments(expr, args)
	}
	for i, arg := range args {
		e.met(arg, expr.Args[min(i, len(expr.Args)-1)].Range())
	}
	return e.placeResult(expr.Name, args, e.plain(value))
}

func (e env) guard(expr *hclsyntax.FunctionCallExpr) *locatedValue {
	for _, arg := range expr.Args {
		value, worked := e.attempt(func() *locatedValue { return e.eval(arg) })
		switch {
		case expr.Name == "can" && worked && !value.value.IsWhollyKnown():
			return unknown()
		case expr.Name == "can":
			return fromValue(cty.BoolVal(worked))
		case worked:
			return value
		}
	}
	return e.fail()
}

func (e env) lookup(expr *hclsyntax.FunctionCallExpr, args []*locatedValue) *locatedValue {
	name := args[1].value.AsString()
	args[0].site.ask(name)
	e.met(args[0], expr.Args[0].Range())
	if field := args[0].fields[name]; field != nil {
		e.met(args[0], expr.Range())
		return field
	}
	if len(args) > 2 {
		return args[2]
	}
	if _, literal := LiteralKey(expr.Args[len(expr.Args)-1]); !literal {
		return e.fail()
	}
	return e.reject(args[0], Constraint{Kind: Map, Attribute: name}, expr.Range(), callErrors...)
}

func (e env) blameArguments(expr *hclsyntax.FunctionCallExpr, args []*locatedValue) *locatedValue {
	wanted, before := parameters[expr.Name], len(e.mismatches)
	for i, arg := range args {
		where := expr.Args[min(i, len(expr.Args)-1)].Range()
		switch {
		case expr.Name == "length":
			e.iterable(arg, Collection, where, callErrors...)
		case wanted == nil:
		case arg.kind() == Null && expr.Name != "merge" && wanted[min(i, len(wanted)-1)] != anything:
			e.reject(arg, Constraint{Kind: kindOfType(wanted[min(i, len(wanted)-1)])}, where, callErrors...)
		default:
			e.demand(arg, wanted[min(i, len(wanted)-1)], where, callErrors...)
		}
	}
	if len(e.mismatches) == before && slices.Contains(unifying, expr.Name) {
		for _, arg := range args {
			typeCheck{misfit: func(odd *locatedValue, need Constraint) { e.reject(odd, need, expr.Range(), callErrors...) }}.alike(arg.parts(), anything)
		}
	}
	// Terraform reports some of these at the function's name, and some at the argument.
	for _, mismatch := range e.mismatches[before:] {
		mismatch.Reported = expr.Range()
	}
	return e.fail()
}

// placeResult carries the sites of a function's arguments over to its result.
func (e env) placeResult(function string, args []*locatedValue, result *locatedValue) *locatedValue {
	switch {
	case !result.value.IsKnown():
	case function == "merge":
		for _, arg := range args {
			maps.Copy(result.fields, arg.fields)
			if arg.isInput() && arg.kind() == Map {
				result.site, result.declared = arg.site, arg.declared
			}
		}
	case function == "tolist" || function == "toset" || function == "tomap":
		return retype(args[0], result, cty.NilType)
	case function == "file" && args[0].kind() == String:
		result.file = path.Join(e.root.Dir, args[0].value.AsString())
	case (function == "yamldecode" || function == "jsondecode") && args[0].file != "":
		placeDocument(result, args[0].file, args[0].value.AsString())
	case slices.Contains(rearranging, function):
		return sources(function, args).adopt(result)
	}
	return result
}

// sources gathers what a rearranging function can return.
func sources(function string, args []*locatedValue) pool {
	found := pool{}
	var gather func(*locatedValue)
	gather = func(collection *locatedValue) {
		for key, part := range collection.entries() {
			switch {
			case function == "keys":
				found.add(key)
			case function == "flatten" && part.kind() == List:
				gather(part)
			default:
				found.add(part)
			}
		}
	}
	for _, arg := range args {
		if function == "coalesce" || function == "coalescelist" {
			found.add(arg)
		} else {
			gather(arg)
		}
	}
	return found
}
