package source

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// The functions here are those in which Terraform differs from cty's standard library, or that the library lacks.

var errMixedTypes = errors.New("all arguments must have the same type")

var lengthFunc = variadic(1, func(args []cty.Value) (cty.Value, error) {
	value, marks := args[0].Unmark()
	switch {
	case !value.IsKnown():
		return cty.UnknownVal(cty.Number).WithMarks(marks), nil
	case value.IsNull():
		return cty.NilVal, errors.New("argument must not be null")
	case value.Type() == cty.String:
		return stdlib.Strlen(args[0])
	case value.Type().IsSetType():
		return value.Length().WithMarks(marks), nil
	case value.CanIterateElements():
		return cty.NumberIntVal(int64(value.LengthInt())).WithMarks(marks), nil
	default:
		return cty.NilVal, errors.New("argument must be a string, a collection type, or a structural type")
	}
})

var lookupFunc = variadic(2, func(args []cty.Value) (cty.Value, error) {
	collection, key := args[0], args[1]
	if !collection.IsKnown() || !key.IsKnown() {
		return cty.DynamicVal.WithSameMarks(collection, key), nil
	}
	if kind := collection.Type(); collection.IsNull() || !kind.IsMapType() && !kind.IsObjectType() {
		return cty.NilVal, errors.New("the first argument must be a map")
	}
	if value, problems := hcl.Index(collection, key, nil); !problems.HasErrors() {
		return value.WithSameMarks(key), nil
	}
	if len(args) < 3 || key.IsNull() {
		return cty.NilVal, errors.New("the map has no such key")
	}
	fallback := args[2]
	if kind := collection.Type(); kind.IsMapType() {
		var err error
		if fallback, err = convert.Convert(fallback, kind.ElementType()); err != nil {
			return cty.NilVal, err
		}
	}
	return fallback.WithSameMarks(collection, key), nil
})

// coalesceFunc keeps only the marks of the argument that it returns, where that of go-cty-funcs would mix them all.
var coalesceFunc = variadic(1, func(args []cty.Value) (cty.Value, error) {
	var kinds []cty.Type
	for _, argument := range args {
		if argument.Type() != cty.DynamicPseudoType {
			kinds = append(kinds, argument.Type())
		}
	}
	common := cty.DynamicPseudoType
	if len(kinds) > 0 {
		if common, _ = convert.UnifyUnsafe(kinds); common == cty.NilType {
			return cty.NilVal, errMixedTypes
		}
	}
	for _, argument := range args {
		argument, err := convert.Convert(argument, common)
		if err != nil {
			return cty.NilVal, errMixedTypes
		}
		if value, _ := argument.Unmark(); !value.IsKnown() || !value.IsNull() && !value.RawEquals(cty.StringVal("")) {
			return argument, nil
		}
	}
	return cty.NilVal, errors.New("no non-null, non-empty-string arguments")
})

// overSequence makes a function whose argument is a list, set or tuple.
func overSequence(implementation func(elements []cty.Value) (cty.Value, error)) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		kind := args[0].Type()
		if !kind.IsListType() && !kind.IsTupleType() && !kind.IsSetType() {
			return cty.NilVal, errors.New("the first argument must be a list, set or tuple")
		}
		return implementation(args[0].AsValueSlice())
	}, cty.DynamicPseudoType)
}

var indexFunc = define(func(args []cty.Value) (cty.Value, error) {
	if kind := args[0].Type(); !kind.IsListType() && !kind.IsTupleType() {
		return cty.NilVal, errors.New("the first argument must be a list or tuple")
	}
	for i, element := range args[0].AsValueSlice() {
		if equal := element.Equals(args[1]); !equal.IsKnown() {
			return cty.UnknownVal(cty.Number), nil
		} else if equal.True() {
			return cty.NumberIntVal(int64(i)), nil
		}
	}
	return cty.NilVal, errors.New("item not found")
}, cty.DynamicPseudoType, cty.DynamicPseudoType)

var matchKeysFunc = define(func(args []cty.Value) (cty.Value, error) {
	values, keys, wanted := args[0], args[1], args[2]
	switch {
	case !keys.IsWhollyKnown() || !wanted.IsWhollyKnown():
		return cty.DynamicVal, nil
	case values.LengthInt() != keys.LengthInt():
		return cty.NilVal, errors.New("the values and the keys must be as many")
	}
	set := cty.NewValueSet(cty.String)
	for _, key := range wanted.AsValueSlice() {
		set.Add(key)
	}
	var found []cty.Value
	for i, key := range keys.AsValueSlice() {
		if set.Has(key) {
			found = append(found, values.Index(cty.NumberIntVal(int64(i))))
		}
	}
	if len(found) == 0 {
		return cty.ListValEmpty(values.Type().ElementType()), nil
	}
	return cty.ListVal(found), nil
}, cty.List(cty.DynamicPseudoType), cty.List(cty.String), cty.List(cty.String))

// truthFunc makes alltrue or anytrue, which differ in their answer for no elements.
func truthFunc(whenEmpty bool) function.Function {
	return overSequence(func(elements []cty.Value) (cty.Value, error) {
		result := cty.BoolVal(whenEmpty)
		for _, element := range elements {
			element, err := convert.Convert(element, cty.Bool)
			switch {
			case err != nil:
				return cty.NilVal, err
			case !element.IsKnown():
				result = cty.UnknownVal(cty.Bool)
			case (!element.IsNull() && element.True()) != whenEmpty:
				return cty.BoolVal(!whenEmpty), nil
			}
		}
		return result, nil
	})
}

var sumFunc = define(func(args []cty.Value) (cty.Value, error) {
	if args[0].LengthInt() == 0 {
		return cty.NilVal, errors.New("cannot sum an empty list")
	}
	total := cty.Zero
	for _, element := range args[0].AsValueSlice() {
		total = total.Add(element)
	}
	return total, nil
}, cty.List(cty.Number))

var transposeFunc = define(func(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() {
		return cty.DynamicVal, nil
	}
	keysOf := map[string][]cty.Value{}
	for key, list := range args[0].Elements() {
		for _, element := range list.AsValueSlice() {
			keysOf[element.AsString()] = append(keysOf[element.AsString()], key)
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	lists := make(map[string]cty.Value, len(keysOf))
	for element, keys := range keysOf {
		lists[element] = cty.ListVal(keys)
	}
	return cty.MapVal(lists), nil
}, cty.Map(cty.List(cty.String)))

// distinctFunc finds repeats by their hashes, where cty's own compares every element with every other.
var distinctFunc = define(func(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() || args[0].LengthInt() == 0 {
		return stdlib.Distinct(args[0])
	}
	seen := cty.NewValueSet(args[0].Type().ElementType())
	var kept []cty.Value
	for _, element := range args[0].AsValueSlice() {
		if !seen.Has(element) {
			seen.Add(element)
			kept = append(kept, element)
		}
	}
	return cty.ListVal(kept), nil
}, cty.List(cty.DynamicPseudoType))

var oneFunc = overSequence(func(elements []cty.Value) (cty.Value, error) {
	switch len(elements) {
	case 0:
		return cty.NullVal(cty.DynamicPseudoType), nil
	case 1:
		return elements[0], nil
	default:
		return cty.NilVal, errors.New("must have zero or one elements")
	}
})
