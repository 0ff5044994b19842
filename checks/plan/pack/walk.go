package pack

import (
	"encoding/json"

	"steadyplan/checks/plan"
)

// walker copies a plan, passing each text through its functions.
type walker struct {
	places       *places
	text, number func(text string, at *place, marked bool) string
	key          func(key string, marked bool) string
}

func (w walker) plan(p *plan.Plan) *plan.Plan {
	result := *p
	result.Changes, result.DataSources, result.Variables = nil, nil, map[string]plan.Value{}
	isReadableKey := func(key string) bool { return w.key(key, false) == key }
	for _, given := range p.Changes {
		change, top := *given, w.places.of(given.Address.Type)
		change.Before, change.After, change.ReplacePaths = w.value(given.Before, top), w.value(given.After, top), readablePaths(given, isReadableKey)
		result.Changes = append(result.Changes, &change)
	}
	for _, source := range p.DataSources {
		source.Value = w.value(source.Value, w.places.of(source.Address.Type))
		result.DataSources = append(result.DataSources, source)
	}
	for name, value := range p.Variables {
		// The mark keeps a hidden key from naming an instance.
		if result.Variables[name] = w.value(value, w.places.free.child(name)); hasHiddenKey(value.Raw(), isReadableKey) {
			result.Variables[name] = result.Variables[name].Marked()
		}
	}
	if p.Config != nil {
		result.Config = w.config(p.Config)
	}
	return &result
}

func (w walker) value(value plan.Value, at *place) plan.Value {
	return plan.NewValue(w.parts(value, at))
}

// parts returns a value's JSON and its two masks, each nil where it marks nothing.
func (w walker) parts(value plan.Value, at *place) (raw, unknown, sensitive any) {
	switch given := value.Raw().(type) {
	case string:
		if raw = given; given != "" {
			raw = w.text(given, at, value.IsMarked())
		}
	case json.Number:
		if raw = given; given != "0" {
			if text := w.number(given.String(), at, value.IsMarked()); text != given.String() {
				raw = text
			}
		}
	case []any:
		raw, unknown, sensitive = w.list(value, at)
	case map[string]any:
		raw, unknown, sensitive = w.object(value, at)
	default:
		raw = given
	}
	if value.IsUnknown() || raw == nil && value.HasUnknown() {
		unknown = true
	}
	if value.IsMarked() {
		sensitive = true
	}
	return raw, unknown, sensitive
}

func (w walker) list(value plan.Value, at *place) (raw, unknown, sensitive any) {
	elements := value.Elements()
	raws, unknowns, sensitives := make([]any, len(elements)), make([]any, len(elements)), make([]any, len(elements))
	for i, element := range elements {
		raws[i], unknowns[i], sensitives[i] = w.parts(element, at.element())
		if unknowns[i] != nil {
			unknown = unknowns
		}
		if sensitives[i] != nil {
			sensitive = sensitives
		}
	}
	return raws, unknown, sensitive
}

func (w walker) object(value plan.Value, at *place) (raw, unknown, sensitive any) {
	given, _ := value.Raw().(map[string]any)
	raws, unknowns, sensitives := make(map[string]any, len(given)), map[string]any{}, map[string]any{}
	for _, name := range value.Names() {
		key := name
		if at.kind == nil || at.path != "" { // The top level's names are the provider's.
			key = w.key(name, value.IsMarked())
		}
		innerRaw, innerUnknown, innerSensitive := w.parts(value.Attr(name), at.child(name))
		if _, present := given[name]; present {
			raws[key] = innerRaw
		}
		if innerUnknown != nil {
			unknowns[key], unknown = innerUnknown, unknowns
		}
		if innerSensitive != nil {
			sensitives[key], sensitive = innerSensitive, sensitives
		}
	}
	return raws, unknown, sensitive
}

func holdsText(raw any) bool {
	list, isList := raw.([]any)
	_, isFlag := raw.(bool)
	return raw != nil && raw != "" && !isFlag && (!isList || len(list) > 0)
}
