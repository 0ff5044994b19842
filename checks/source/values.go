package source

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/plan"
)

type sensitiveMark struct{}

func markIf(sensitive bool, value cty.Value) cty.Value {
	if sensitive {
		return value.Mark(sensitiveMark{})
	}
	return value
}

// Unmark takes every mark off a value, and reports whether any part of it is sensitive.
func Unmark(value cty.Value) (plain cty.Value, sensitive bool) {
	plain, marks := value.UnmarkDeep()
	_, sensitive = marks[sensitiveMark{}]
	return plain, sensitive
}

// Origin is a resource attribute that a value was computed from.
type Origin struct {
	// Address is a full instance address.
	Address   string
	Attribute string
}

// Origins returns the resource attributes behind a value from a Traced root. Functions that mix their arguments'
// elements, such as toset, give each result the origins of them all.
func Origins(value cty.Value) []Origin {
	_, marks := value.UnmarkDeep()
	var origins []Origin
	for mark := range marks {
		if origin, ok := mark.(Origin); ok {
			origins = append(origins, origin)
		}
	}
	slices.SortFunc(origins, func(a, b Origin) int {
		return cmp.Or(strings.Compare(a.Address, b.Address), strings.Compare(a.Attribute, b.Attribute))
	})
	return origins
}

// FromPlan converts a plan's value. JSON has no sets or maps, so those become tuples and objects.
func FromPlan(value plan.Value) cty.Value {
	return markIf(value.IsSensitive(), unmarkedFromPlan(value))
}

func unmarkedFromPlan(value plan.Value) cty.Value {
	if value.IsUnknown() {
		return cty.DynamicVal
	}
	switch raw := value.Raw().(type) {
	case string:
		return cty.StringVal(raw)
	case bool:
		return cty.BoolVal(raw)
	case json.Number:
		if spellsHuge(raw.String()) {
			break
		}
		if number, err := cty.ParseNumberVal(raw.String()); err == nil {
			return number
		}
	case []any:
		elements := make([]cty.Value, len(raw))
		for i := range raw {
			elements[i] = FromPlan(value.Index(i))
		}
		return cty.TupleVal(elements)
	case map[string]any:
		fields := make(map[string]cty.Value, len(raw))
		for _, name := range value.Names() {
			fields[name] = FromPlan(value.Attr(name))
		}
		return cty.ObjectVal(fields)
	case nil:
		if value.IsNull() {
			return cty.NullVal(cty.DynamicPseudoType)
		}
	}
	return cty.DynamicVal
}
