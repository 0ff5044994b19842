package match

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/provider"
)

// minFragment is the shortest value whose occurrence within a longer text is taken to be no accident.
const minFragment = 4

// handles are the attributes by which providers refer to an object, and between which they convert.
var handles = []string{"id", "arn", "self_link", "name"}

// mentions reports whether an old argument's texts came from an old object, given how the new one refers to the parent.
func (l link) mentions(texts []string, p parent, old *node) bool {
	generated := old.kind != nil && old.kind.Generated
	found := func(value string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return holds(text, value, generated) })
	}
	if p.attribute != "" && slices.ContainsFunc(textsAt(old.Before, p.attribute), found) {
		return true
	}
	for name, raw := range fields(old.Before) {
		eligible := slices.Contains(handles, name) && (p.attribute == "" || slices.Contains(handles, p.attribute)) ||
			p.attribute == "" && p.After.Attr(name).HasUnknown()
		if !eligible {
			continue
		}
		for _, value := range appendTexts(nil, raw) {
			if _, scalar := raw.(string); found(value) && (!scalar || old.kind == nil || old.kind.distinguishes(name, value)) {
				return true
			}
		}
	}
	return false
}

// holds reports whether a text is the value or has it as a part. Only a generated value may run into other words.
func holds(text, value string, generated bool) bool {
	if provider.Same("", text, value) {
		return true
	}
	if len(value) < minFragment {
		return false
	}
	value = asWrittenIn(text, value)
	text, value = strings.ToLower(text), strings.ToLower(value)
	inWord := func(at int) bool {
		return at >= 0 && at < len(text) && (text[at] == '-' || text[at] == '_' || isDigit(rune(text[at])) || unicode.IsLetter(rune(text[at])))
	}
	for from := 0; ; {
		at := strings.Index(text[from:], value)
		if at < 0 {
			return false
		}
		if from += at + 1; generated || !inWord(from-2) && !inWord(from-1+len(value)) {
			return true
		}
	}
}

// asWrittenIn escapes a value, such as a password, as jsonencode does if the text is a JSON object.
func asWrittenIn(text, value string) string {
	if !strings.HasPrefix(text, "{") {
		return value
	}
	encoded, _ := json.Marshal(value) // A string always encodes.
	return string(encoded[1 : len(encoded)-1])
}

// spells reports whether a template can give the text. A value that is empty, or hidden by packing, stands for any.
func (l link) spells(values []string, text string) bool {
	parts := []string{l.literals[0]}
	for i, value := range values {
		if value == "" || isDigest(value) {
			parts = append(parts, l.literals[i+1])
		} else {
			parts[len(parts)-1] += asWrittenIn(text, value) + l.literals[i+1]
		}
	}
	if len(parts) == 1 && !isDigest(text) {
		return provider.Same(l.path, parts[0], text)
	}
	// A document is stored in another layout, and nothing can be read from a digest.
	if isDigest(text) || strings.HasPrefix(strings.TrimSpace(text), "{") {
		return true
	}
	rest, ok := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// mayReachResource returns a quick test that spares most known arguments a walk.
func mayReachResource(n *node) func(hcl.Traversal) bool {
	return func(reference hcl.Traversal) bool {
		switch reference.RootName() {
		case "count", "path", "terraform", "data":
			return false
		case "each":
			return !isOwnKey(reference)
		case "var":
			return len(n.Address.Module) > 0
		default:
			return true
		}
	}
}
