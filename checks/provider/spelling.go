package provider

import (
	"encoding/json"
	"slices"
	"strings"
)

// Canonical returns one spelling for texts that mean the same in any attribute. A JSON document loses its white space
// and key order; a policy document also loses the order of its lists and the brackets around single items.
func Canonical(text string) string {
	trimmed := strings.TrimSpace(text)
	if len(trimmed) < 2 || trimmed[0] != '{' && trimmed[0] != '[' || !json.Valid([]byte(trimmed)) {
		return text
	}
	decoder := json.NewDecoder(strings.NewReader(trimmed))
	decoder.UseNumber()
	var document any
	if decoder.Decode(&document) != nil {
		return text
	}
	if fields, ok := document.(map[string]any); ok && (fields["Statement"] != nil || fields["bindings"] != nil) {
		document = canonicalPolicy(document)
	}
	return encode(document)
}

func canonicalPolicy(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			if value[name] = canonicalPolicy(inner); name == "Sid" && inner == "" {
				delete(value, name)
			}
		}
	case []any:
		if len(value) == 1 {
			return canonicalPolicy(value[0])
		}
		items := make([]string, len(value))
		for i, inner := range value {
			items[i] = encode(canonicalPolicy(inner))
		}
		slices.Sort(items)
		return json.RawMessage("[" + strings.Join(items, ",") + "]")
	}
	return value
}

func encode(decoded any) string {
	data, _ := json.Marshal(decoded) // What was decoded from JSON always encodes.
	return string(data)
}
