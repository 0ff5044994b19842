package permissions

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"steadyplan/checks/plan"
)

// term is one scalar of a grant. Its text may be a secret: state.show is the only way into a report.
type term struct {
	text string
	// attribute is the top-level attribute that it was read from, and path the row's whole path.
	attribute, path    string
	label              string
	unknown, sensitive bool
}

// unknownKey stands for an unknown term where terms are compared. No text in a plan is equal to it.
const unknownKey = "\x00?"

func (t term) key() string {
	if t.unknown {
		return unknownKey
	}
	return t.label + t.text
}

// reader gives a resource's top-level attributes.
type reader func(attribute string) plan.Value

// terms reads the scalars that one of a row's paths names. Empty ones are left out.
func (read reader) terms(path string) []term {
	label := ""
	if before, inside, labelled := strings.Cut(path, "{"); labelled {
		label, path = before, strings.TrimSuffix(inside, "}")
	}
	var unknown []term
	for choice := range strings.SplitSeq(path, "|") {
		attribute, rest, _ := strings.Cut(choice, ".")
		found := collect(nil, read(attribute), rest, term{attribute: attribute, path: path, label: label})
		if slices.ContainsFunc(found, func(t term) bool { return !t.unknown }) {
			return found
		}
		if unknown == nil {
			unknown = found
		}
	}
	return unknown
}

func collect(found []term, value plan.Value, path string, blank term) []term {
	step, rest, _ := strings.Cut(path, ".")
	switch {
	case value.IsUnknown():
		blank.unknown = true
		return append(found, blank)
	case value.IsList() && (path == "" || step == "*"):
		for _, element := range value.Elements() {
			found = collect(found, element, rest, blank)
		}
		return found
	case path != "" && value.IsSensitive() && !value.IsList() && !value.IsObject():
		// A packed plan has one digest for a whole secret block.
		return collect(found, value, "", blank)
	case path != "" && value.Raw() != nil:
		return collect(found, value.At(step), rest, blank)
	}
	if blank.text, _ = value.Scalar(); blank.text != "" {
		blank.sensitive = value.IsSensitive()
		found = append(found, blank)
	}
	return found
}

// one reads a path as a single term: all of its scalars, in order.
func (read reader) one(paths ...string) term {
	var joined term
	for _, path := range paths {
		found := read.terms(path)
		slices.SortFunc(found, func(a, b term) int { return strings.Compare(a.text, b.text) })
		for _, t := range found {
			if joined.attribute == "" {
				joined = t
			} else {
				joined.text, joined.unknown = joined.text+","+t.text, joined.unknown || t.unknown
				joined.sensitive = joined.sensitive || t.sensitive
			}
		}
	}
	return joined
}

// attributesIn returns the top-level attributes that a row's paths start with.
func attributesIn(paths ...string) []string {
	var attributes []string
	for _, path := range paths {
		path = strings.TrimSuffix(path[strings.IndexByte(path, '{')+1:], "}")
		for choice := range strings.SplitSeq(path, "|") {
			if attribute, _, _ := strings.Cut(choice, "."); attribute != "" && !slices.Contains(attributes, attribute) {
				attributes = append(attributes, attribute)
			}
		}
	}
	return attributes
}

func holdsSecret(value plan.Value) bool {
	switch {
	case value.IsSensitive():
		return true
	case value.IsObject():
		return slices.ContainsFunc(value.Names(), func(name string) bool { return holdsSecret(value.Attr(name)) })
	default:
		return slices.ContainsFunc(value.Elements(), holdsSecret)
	}
}

func same(a, b plan.Value) bool { return canonical(a.Raw()) == canonical(b.Raw()) }

// canonical writes a value so that spelling does not count: order, JSON layout, empty parts, and a list of one.
func canonical(raw any) string {
	var parts []string
	switch raw := raw.(type) {
	case nil:
		return ""
	case string:
		if document := parseDocument(raw); document != nil {
			return canonical(document)
		}
		return strings.Trim(strconv.Quote(raw), `"`)
	case []any:
		for _, element := range raw {
			parts = append(parts, canonical(element))
		}
		if slices.Sort(parts); len(parts) == 1 {
			return parts[0]
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(raw)) {
			if text := canonical(raw[name]); text != "" {
				parts = append(parts, name+"="+text)
			}
		}
	default:
		return fmt.Sprint(raw)
	}
	if len(parts) == 0 {
		return ""
	}
	return `("` + strings.Join(parts, `" "`) + `")`
}

// parseDocument returns the JSON object in a string, or nil.
func parseDocument(text string) map[string]any {
	var document map[string]any
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || json.Unmarshal([]byte(text), &document) != nil {
		return nil
	}
	return document
}

// leaves calls visit for every string in decoded JSON, with the name that it stands under.
func leaves(raw any, name string, visit func(name, text string)) {
	switch raw := raw.(type) {
	case string:
		visit(name, raw)
	case []any:
		for _, element := range raw {
			leaves(element, name, visit)
		}
	case map[string]any:
		for _, inner := range slices.Sorted(maps.Keys(raw)) {
			leaves(raw[inner], inner, visit)
		}
	}
}
