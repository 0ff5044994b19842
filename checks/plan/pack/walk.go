package pack

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"steadyplan/checks/plan"
)

// walker copies a plan, passing each text through its functions along with the text's place.
type walker struct {
	text func(text string, at place) string
	key  func(key string, at place) string
}

func (w walker) plan(p *plan.Plan) *plan.Plan {
	result := *p
	result.Changes, result.DataSources, result.Variables = nil, nil, map[string]plan.Value{}
	for _, change := range p.Changes {
		result.Changes = append(result.Changes, w.change(change))
	}
	for _, source := range p.DataSources {
		source.Value = w.value(source.Value, place{kind: source.Address.Type})
		result.DataSources = append(result.DataSources, source)
	}
	for _, value := range p.MarkedElsewhere {
		if isBundle(value) {
			w.value(plan.NewValue(value.Raw(), nil, nil), place{section: dropped, risk: suspect})
		} else {
			w.value(value, place{section: dropped})
		}
	}
	var feeds map[string]risk
	if p.Config != nil {
		feeds = variableRisks(p.Config)
	}
	for name, value := range p.Variables {
		result.Variables[name] = w.variable(name, value, feeds[name])
	}
	if p.Config != nil {
		result.Config = w.config(p.Config) // Last, since it may show only what the rest has shown.
	}
	return &result
}

func (w walker) change(change *plan.Change) *plan.Change {
	result, top := *change, place{kind: change.Address.Type}
	result.Before, result.After, result.ReplacePaths = w.value(change.Before, top), w.value(change.After, top), nil
	for _, path := range change.ReplacePaths {
		steps := strings.Split(path, ".")
		for i := 1; i < len(steps); i++ {
			steps[i] = w.key(steps[i], place{path: steps[0]})
		}
		// A key may itself have dots in it.
		if len(steps) > 2 && slices.Equal(steps, strings.Split(path, ".")) {
			steps = []string{steps[0], w.key(strings.Join(steps[1:], "."), place{path: steps[0]})}
		}
		result.ReplacePaths = append(result.ReplacePaths, strings.Join(steps, "."))
	}
	return &result
}

// variable is given the risk of the places that the variable is used in.
func (w walker) variable(name string, value plan.Value, feeds risk) plan.Value {
	at := place{section: inVariable}.child(name, plan.NewValue(map[string]any{name: value.Raw()}, nil, nil))
	if _, isScalar := value.Scalar(); isScalar && !at.names {
		at.risk = max(at.risk, feeds)
	}
	reshaped := false
	inner := w
	inner.key = func(key string, at place) string {
		result := w.key(key, at)
		reshaped = reshaped || result != key
		return result
	}
	if result := inner.value(value, at); !reshaped {
		return result
	}
	// With other keys the value would seem not to fit its type, or would give instances the wrong names.
	return plan.NewValue(nil, true, true)
}

func (w walker) value(value plan.Value, at place) plan.Value {
	return plan.NewValue(w.parts(value, at))
}

// parts returns a value's JSON and its two masks, each nil where it marks nothing.
func (w walker) parts(value plan.Value, at place) (raw, unknown, sensitive any) {
	if value.IsSensitive() {
		at.risk = marked
	}
	switch given := value.Raw().(type) {
	case string:
		if raw = given; given != "" {
			raw = w.text(given, at)
		}
	case json.Number:
		if raw = given; given != "0" && (at.risk >= password || len(given) >= shortestSought) {
			if text := w.text(given.String(), at); text != given.String() {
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
	if value.IsSensitive() {
		sensitive = true
	}
	return raw, unknown, sensitive
}

func (w walker) list(value plan.Value, at place) (raw, unknown, sensitive any) {
	elements := value.Elements()
	raws, unknowns, sensitives := make([]any, len(elements)), make([]any, len(elements)), make([]any, len(elements))
	for i, element := range elements {
		raws[i], unknowns[i], sensitives[i] = w.parts(element, at.element(strconv.Itoa(i), value.Index(i-1), element))
		if unknowns[i] != nil {
			unknown = unknowns
		}
		if sensitives[i] != nil {
			sensitive = sensitives
		}
	}
	return raws, unknown, sensitive
}

func (w walker) object(value plan.Value, at place) (raw, unknown, sensitive any) {
	given, _ := value.Raw().(map[string]any)
	raws, unknowns, sensitives := make(map[string]any, len(given)), map[string]any{}, map[string]any{}
	for _, name := range value.Names() {
		key := name
		if at.path != "" || at.kind == "" { // The top level's names are the provider's.
			key = w.key(name, at)
		}
		inner := at
		if holdsText(given[name]) { // Most attributes are empty, and their places take time to work out.
			inner = at.child(name, value)
		}
		innerRaw, innerUnknown, innerSensitive := w.parts(value.Attr(name), inner)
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
	return raw != nil && !isFlag && (!isList || len(list) > 0)
}
