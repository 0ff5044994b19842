package match

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"strings"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// maxUnordered is the longest list whose elements are compared each with each.
const maxUnordered = 64

func fields(value plan.Value) map[string]any {
	fields, _ := value.Raw().(map[string]any)
	return fields
}

// isEmpty reports whether a value is null or one of the zero values that providers store for null.
func isEmpty(raw any) bool {
	switch raw := raw.(type) {
	case string:
		return raw == ""
	case json.Number:
		return raw == "0"
	case bool:
		return !raw
	case []any:
		return !slices.ContainsFunc(raw, func(element any) bool { return !isEmpty(element) })
	case map[string]any:
		for _, field := range raw {
			if !isEmpty(field) {
				return false
			}
		}
	}
	return true
}

// identical is the quick test that settles most attributes.
func identical(a, b any) bool {
	switch a := a.(type) {
	case []any:
		other, ok := b.([]any)
		return ok && slices.EqualFunc(a, other, identical)
	case map[string]any:
		other, ok := b.(map[string]any)
		if !ok || len(a) != len(other) {
			return false
		}
		for name, field := range a {
			if theirs, present := other[name]; !present || !identical(field, theirs) {
				return false
			}
		}
		return true
	default:
		return a == b
	}
}

// equal compares through spelling and order. What is unknown in the new value equals anything.
func equal(old, next plan.Value, attribute string) bool {
	switch {
	case next.IsUnknown() || old.Raw() == incomparable || identical(old.Raw(), next.Raw()) || isEmpty(old.Raw()) && isEmpty(next.Raw()):
		return true
	case next.IsObject():
		return everyField(old, next, func(name string) bool { return equal(old.Attr(name), next.Attr(name), name) })
	case next.IsList():
		return equalElements(old.Elements(), next.Elements(), attribute)
	}
	was, wasScalar := old.Scalar()
	is, isScalar := next.Scalar()
	return wasScalar && isScalar && provider.Same(attribute, was, is)
}

func everyField(old, next plan.Value, holds func(name string) bool) bool {
	nextFields := fields(next)
	for name := range nextFields {
		if !holds(name) {
			return false
		}
	}
	for name := range fields(old) {
		if _, both := nextFields[name]; !both && !holds(name) {
			return false
		}
	}
	return true
}

// equalElements ignores order, because JSON does not tell a set from a list.
func equalElements(old, next []plan.Value, attribute string) bool {
	if len(old) != len(next) {
		return false
	}
	// Known elements choose first, or an unknown one could take the only match of another.
	for _, unknown := range []bool{false, true} {
		for _, element := range next {
			if element.HasUnknown() != unknown {
				continue
			}
			at := slices.IndexFunc(old[:min(len(old), maxUnordered)], func(was plan.Value) bool { return equal(was, element, attribute) })
			if at < 0 {
				return false
			}
			old[at] = old[0]
			old = old[1:]
		}
	}
	return true
}

var seed = maphash.MakeSeed()

// digest is the same for values that are equal and known.
func digest(raw any) uint64 {
	var sum uint64
	switch raw := raw.(type) {
	case []any:
		for _, element := range raw {
			sum += digest(element)
		}
	case map[string]any:
		for name, field := range raw {
			sum += digest(field) * (maphash.String(seed, name) | 1)
		}
	default:
		if text, _ := plan.NewValue(raw, nil, nil).Scalar(); !isEmpty(raw) {
			sum = maphash.String(seed, provider.Stem(text))
		}
	}
	return sum
}

// valuesAt returns the values at a path without indexes: one for each element of the blocks on the way.
func valuesAt(value plan.Value, path string) []plan.Value {
	if value.IsUnknown() || path == "" {
		return []plan.Value{value}
	}
	if value.IsList() {
		var found []plan.Value
		for _, element := range value.Elements() {
			found = append(found, valuesAt(element, path)...)
		}
		return found
	}
	step, rest, _ := strings.Cut(path, ".")
	return valuesAt(value.Attr(step), rest)
}

// textsAt returns every scalar at or below a path that is not empty.
func textsAt(value plan.Value, path string) []string {
	var texts []string
	for _, found := range valuesAt(value, path) {
		texts = appendTexts(texts, found.Raw())
	}
	return texts
}

func appendTexts(texts []string, raw any) []string {
	switch raw := raw.(type) {
	case []any:
		for _, element := range raw {
			texts = appendTexts(texts, element)
		}
	case map[string]any:
		for _, field := range raw {
			texts = appendTexts(texts, field)
		}
	case string:
		if raw != "" {
			texts = append(texts, raw)
		}
	case json.Number:
		texts = append(texts, raw.String())
	}
	return texts
}

func isDigest(text string) bool { return strings.Contains(text, plan.DigestPrefix) }
