package upgrade

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

// sampleSize is how many elements a made-up collection has: enough to tell keys from positions.
const sampleSize = 2

// typeOf is a variable's type or, where it has none, the likeliest one.
func typeOf(variable *source.Block) cty.Type {
	kind, _ := source.VariableType(variable)
	if kind != cty.DynamicPseudoType {
		return kind
	}
	switch fallback := source.Literal(variable.Argument("default")).Type(); {
	case fallback.IsTupleType():
		return cty.List(cty.DynamicPseudoType)
	case fallback.IsObjectType():
		return cty.Map(cty.DynamicPseudoType)
	default:
		return fallback
	}
}

// sample makes up a value of a type. Its strings say where they belong, and differ from all others.
func sample(kind cty.Type, name string) cty.Value {
	switch {
	case kind == cty.Bool:
		return cty.True
	case kind == cty.Number:
		return cty.NumberIntVal(2 + int64(name[len(name)-1]%4))
	case kind.IsListType() || kind.IsSetType() || kind.IsMapType():
		elements, byKey := []cty.Value{}, map[string]cty.Value{}
		for i := range sampleSize {
			key := fmt.Sprintf("%s-%c", name, 'a'+i)
			elements = append(elements, sample(kind.ElementType(), key))
			byKey[key] = elements[i]
		}
		if kind.IsMapType() {
			return cty.ObjectVal(byKey)
		}
		return cty.TupleVal(elements)
	case kind.IsObjectType():
		fields := map[string]cty.Value{}
		for attribute, inner := range kind.AttributeTypes() {
			if !kind.AttributeOptional(attribute) {
				fields[attribute] = sample(inner, name+"-"+attribute)
			}
		}
		return cty.ObjectVal(fields)
	case kind.IsTupleType():
		return cty.DynamicVal
	case strings.Contains(name, "cidr"):
		return cty.StringVal(fmt.Sprintf("10.%d.0.0/16", crc32.ChecksumIEEE([]byte(name))%256))
	default:
		return cty.StringVal(strings.ReplaceAll(name, "_", "-"))
	}
}

func isEmpty(value cty.Value) bool {
	return value.IsKnown() && (value.IsNull() || value.RawEquals(cty.StringVal("")) || value.CanIterateElements() && value.LengthInt() == 0)
}
