package main

import (
	"github.com/zclconf/go-cty/cty"

	"steadyplan/tools/internal/plugin"
)

// filling says what a made-up object's attributes hold.
type filling int

const (
	absent filling = iota
	// hollow has one of every block, with no attribute set.
	hollow
	unknown
	first
	second
)

// maxDepth keeps schemas that nest without end, such as firewall rules, to a size that can be planned.
const maxDepth = 3

// choices are values for attributes that providers check before they plan.
var choices = map[string][2]string{
	"region": {"us-east-1", "us-west-2"},
	"zone":   {"us-east1-a", "us-west2-b"},
}

func sampleBlock(b *plugin.Block, fill filling, depth int) cty.Value {
	values := map[string]cty.Value{}
	for name, a := range b.Attributes {
		values[name] = sample(a, name, fill, depth)
	}
	return cty.ObjectVal(values)
}

func sample(a plugin.Attribute, name string, fill filling, depth int) cty.Value {
	if name == "timeouts" || name == "id" && depth == 0 || !a.Settable() || a.WriteOnly {
		fill = absent
	}
	switch {
	case a.Nested != nil && (fill == absent || depth == maxDepth):
		return collect(a.Type)
	case a.Nested != nil:
		return collect(a.Type, sampleBlock(a.Nested, fill, depth+1))
	case fill == absent || fill == hollow:
		return cty.NullVal(a.Type)
	case fill == unknown:
		return cty.UnknownVal(a.Type)
	default:
		return concrete(name, a.Type, int(fill-first))
	}
}

func concrete(name string, kind cty.Type, which int) cty.Value {
	switch {
	case kind == cty.Number:
		return cty.NumberIntVal(int64(1 + which))
	case kind == cty.Bool:
		return cty.BoolVal(which == 1)
	case kind.IsCollectionType():
		return collect(kind, concrete(name, kind.ElementType(), which))
	case kind.IsObjectType():
		values := map[string]cty.Value{}
		for inner, innerKind := range kind.AttributeTypes() {
			values[inner] = concrete(inner, innerKind, which)
		}
		return cty.ObjectVal(values)
	case choices[name][which] != "":
		return cty.StringVal(choices[name][which])
	default:
		return cty.StringVal([]string{"first", "second"}[which])
	}
}

// collect makes a value of the kind from one element or none.
func collect(kind cty.Type, elements ...cty.Value) cty.Value {
	switch empty := len(elements) == 0; {
	case kind.IsListType() && empty:
		return cty.ListValEmpty(kind.ElementType())
	case kind.IsSetType() && empty:
		return cty.SetValEmpty(kind.ElementType())
	case empty:
		return cty.NullVal(kind)
	case kind.IsListType():
		return cty.ListVal(elements)
	case kind.IsSetType():
		return cty.SetVal(elements)
	case kind.IsMapType():
		return cty.MapVal(map[string]cty.Value{"key": elements[0]})
	default:
		return elements[0]
	}
}
