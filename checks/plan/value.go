package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// DigestPrefix starts a string that stands for a secret in a packed plan.
const DigestPrefix = "steadyplan-digest:"

// Value is a value in a plan that knows whether it is unknown or sensitive. The zero Value is null.
type Value struct {
	// raw is nil, bool, json.Number, string, []any or map[string]any. The masks mirror it, with true where they hold.
	raw, unknown, sensitive any
	// veil is set in a plain plan that is being reviewed.
	veil *Veil
}

// NewValue joins decoded JSON with its after_unknown and *_sensitive masks, either of which may be nil.
func NewValue(raw, unknown, sensitive any) Value {
	return Value{raw: raw, unknown: unknown, sensitive: sensitive}
}

// Raw returns the decoded JSON, secrets included. It is for comparing, never for showing.
func (v Value) Raw() any { return v.raw }

// IsUnknown reports whether the value as a whole is known only after the apply.
func (v Value) IsUnknown() bool { return v.unknown == true }

// HasUnknown reports whether any part of the value is unknown.
func (v Value) HasUnknown() bool { return anyTrue(v.unknown) }

// IsNull reports whether the value is known to be absent.
func (v Value) IsNull() bool { return v.raw == nil && !v.HasUnknown() }

// IsSensitive reports whether the value as a whole may not be shown: it is marked, is a digest, or would be one if its
// plan were packed.
func (v Value) IsSensitive() bool {
	text, _ := v.raw.(string)
	return v.IsMarked() || strings.Contains(text, DigestPrefix) || v.veil.covers(v.raw)
}

// IsMarked reports whether Terraform calls the value as a whole sensitive. One that is not may still be unfit to show.
func (v Value) IsMarked() bool { return v.sensitive == true }

// Attr returns an attribute or map entry, which is null if there is none.
func (v Value) Attr(name string) Value {
	fields, _ := v.raw.(map[string]any)
	return Value{raw: fields[name], unknown: maskAttr(v.unknown, name), sensitive: maskAttr(v.sensitive, name), veil: v.veil}
}

// Index returns an element of a list, which is null if there is none.
func (v Value) Index(i int) Value {
	element := Value{unknown: maskIndex(v.unknown, i), sensitive: maskIndex(v.sensitive, i), veil: v.veil}
	if list, _ := v.raw.([]any); i >= 0 && i < len(list) {
		element.raw = list[i]
	}
	return element
}

// At follows a dotted path such as metadata.0.name.
func (v Value) At(path string) Value {
	for step := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(step); err == nil && !v.IsObject() {
			v = v.Index(i)
		} else {
			v = v.Attr(step)
		}
	}
	return v
}

// IsObject reports whether the value is a known object or map.
func (v Value) IsObject() bool {
	_, ok := v.raw.(map[string]any)
	return ok
}

// IsList reports whether the value is a known list, set or tuple.
func (v Value) IsList() bool {
	_, ok := v.raw.([]any)
	return ok
}

// Names returns an object's attribute names in order, with the unknown ones, which the JSON leaves out.
func (v Value) Names() []string {
	fields, _ := v.raw.(map[string]any)
	names := slices.AppendSeq(make([]string, 0, len(fields)), maps.Keys(fields))
	unknown, _ := v.unknown.(map[string]any)
	for name, mask := range unknown {
		if _, present := fields[name]; !present && anyTrue(mask) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Elements returns a list's elements.
func (v Value) Elements() []Value {
	list, _ := v.raw.([]any)
	elements := make([]Value, len(list))
	for i := range list {
		elements[i] = v.Index(i)
	}
	return elements
}

// Scalar returns a known string, number or bool as text. It may be a secret: use Shown for reports.
func (v Value) Scalar() (string, bool) {
	switch raw := v.raw.(type) {
	case string:
		return raw, true
	case json.Number:
		return raw.String(), true
	case bool:
		return strconv.FormatBool(raw), true
	default:
		return "", false
	}
}

// Shown returns a scalar as a report may print it, which is the same for a plain plan as for a packed one.
func (v Value) Shown() string {
	switch {
	case v.IsSensitive():
		return "(sensitive)"
	case v.IsUnknown():
		return "(known after apply)"
	default:
		text, _ := v.Scalar()
		return text
	}
}

func maskAttr(mask any, name string) any {
	if fields, ok := mask.(map[string]any); ok {
		return fields[name]
	}
	return mask == true
}

func maskIndex(mask any, i int) any {
	if list, ok := mask.([]any); ok && i >= 0 && i < len(list) {
		return list[i]
	}
	return mask == true
}

func anyTrue(mask any) bool {
	switch mask := mask.(type) {
	case bool:
		return mask
	case []any:
		return slices.ContainsFunc(mask, anyTrue)
	case map[string]any:
		for _, inner := range mask {
			if anyTrue(inner) {
				return true
			}
		}
	}
	return false
}
