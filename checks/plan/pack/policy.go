package pack

import (
	"encoding/json"
	"maps"
	"slices"
)

// grantingFields say who may do what on which object, in AWS's policies and in Google's. An AWS condition is not among
// them, since it may hold an external id or a header's secret.
var grantingFields = set("Version Sid Effect Principal NotPrincipal Action NotAction Resource NotResource members role condition")

func (s *survey) notePolicy(text string) {
	fields, _ := documentIn(text).(map[string]any)
	if fields["Statement"] == nil && fields["bindings"] == nil {
		return
	}
	s.policies[normalised(text)] = true
	var note func(part any, grants bool)
	note = func(part any, grants bool) {
		switch part := part.(type) {
		case string:
			s.note(part, s.places.free, false)
			if s.sources[part] = true; grants {
				s.names[normalised(part)] = true
			}
		case []any:
			for _, inner := range part {
				note(inner, grants)
			}
		case map[string]any:
			for name, inner := range part {
				note(inner, grants || grantingFields[name])
			}
		}
	}
	note(fields, false)
}

// policy treats each text in a grant's policy as it would be treated on its own.
func (r *redactor) policy(text string) string {
	changed := false
	var redact func(part any) any
	redact = func(part any) any {
		switch part := part.(type) {
		case string:
			result := r.unmarked(part)
			changed = changed || result != part
			return result
		case []any:
			for i, inner := range part {
				part[i] = redact(inner)
			}
		case map[string]any:
			for _, name := range slices.Collect(maps.Keys(part)) {
				part[name] = redact(part[name])
			}
		}
		return part
	}
	if document := redact(documentIn(normalised(text))); changed {
		encoded, _ := json.Marshal(document) // What was decoded from JSON always encodes.
		if result := string(encoded); r.isClean(result) {
			return result
		}
	} else if r.isClean(text) {
		return text
	}
	return r.digest(text)
}

// isClean looks for the secrets that are in no one string of a document: in a key or a number, or across several.
func (r *redactor) isClean(document string) bool {
	return len(r.copies.find(document))+len(r.encoded.find(document))+len(credentialsIn(document)) == 0
}
