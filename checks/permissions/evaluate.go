package permissions

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// evaluate returns the value that an expression has in a resource instance.
func evaluate(root *source.Root, address addrs.Address, expr hclsyntax.Expression) cty.Value {
	block := root.Block(address)
	if block == nil {
		return cty.DynamicVal
	}
	scope := root.Scope(address.Module)
	return scope.Eval(expr, scope.Instance(block, address.Key))
}

// origins returns the resource attributes that an attribute is computed from, in a traced root.
// Where there is no source, it has those that the plan's configuration names directly.
func (a *analysis) origins(traced *source.Root, address addrs.Address, attribute string) []source.Origin {
	var origins []source.Origin
	if block := traced.Block(address); block != nil {
		for _, expr := range expressionsOf(block, attribute) {
			origins = append(origins, source.Origins(evaluate(traced, address, expr))...)
		}
		return origins
	}
	config := a.graph.node(address).config()
	if config == nil {
		return nil
	}
	for _, reference := range referencesIn(config.Expressions[attribute]) {
		resource, name := cutLast(reference, ".")
		full := strings.TrimPrefix(address.Module.String()+"."+resource, ".")
		if a.byAddress()[full] != nil {
			origins = append(origins, source.Origin{Address: full, Attribute: name})
		}
	}
	return origins
}

// decoded turns the known parts of an unmarked value into what JSON would give, with every scalar as a string.
func decoded(value cty.Value) any {
	switch kind := value.Type(); {
	case !value.IsKnown() || value.IsNull():
		return nil
	case kind == cty.String:
		return value.AsString()
	case kind == cty.Number:
		return value.AsBigFloat().Text('f', -1)
	case kind == cty.Bool && value.True():
		return "true"
	case kind == cty.Bool:
		return "false"
	case kind.IsObjectType() || kind.IsMapType():
		fields := map[string]any{}
		for name, field := range value.AsValueMap() {
			fields[name] = decoded(field)
		}
		return fields
	default:
		var elements []any
		for _, element := range value.AsValueSlice() {
			elements = append(elements, decoded(element))
		}
		return elements
	}
}
