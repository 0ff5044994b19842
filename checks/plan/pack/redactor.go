package pack

import (
	"strings"

	"steadyplan/checks/provider"
)

// redactor is the second walk.
type redactor struct {
	*survey
	digester
	scrubbed map[string]string
	// shown are the texts that were left readable outside the configuration.
	shown map[string]bool
}

func (r *redactor) text(text string, at place) string {
	switch {
	case at.section == dropped:
		return ""
	case r.hidesAt(text, at):
		return r.digest(text)
	}
	result, done := r.scrubbed[text]
	if !done {
		result = r.scrub(text)
		r.scrubbed[text] = result
	}
	if at.section != inConfig {
		r.shown[text] = true
	}
	return result
}

// hidesAt reports whether a text goes for its place alone.
func (r *redactor) hidesAt(text string, at place) bool {
	switch {
	case at.risk == marked:
		return !r.isPathToSecret(text)
	case at.risk == password:
		return true
	case at.section == inConfig && !at.names && (!r.shown[text] || r.risks[text] == marked):
		// Nothing is marked in the configuration, and a block without instances has no values that would tell.
		return true
	case at.risk == open, isCloudPath(text), r.names[text]:
		return false
	case at.section == inVariable && (!at.own || at.risk == hiding):
		return !r.inNames[fold(text)] // Keys come from such values.
	default:
		return true
	}
}

// scrub hides the secrets in a text. In a name or a policy the rest stays, since the rules take those apart.
func (r *redactor) scrub(text string) string {
	if r.secrets[text] || r.opaque[text] {
		return r.digest(text)
	}
	copies, encoded := r.copies.find(text), r.encoded.find(text)
	switch {
	case len(copies)+len(encoded) == 0:
		return text
	case r.policies[text]:
		canonical := provider.Canonical(text)
		if inner := r.replaceCopies(canonical); inner != canonical && isPolicy(inner) {
			return inner
		}
		return r.digest(text)
	case len(encoded) > 0 || strings.ContainsAny(text, " \t\"'=?&;"):
		return r.digest(text)
	default:
		return replaceSpans(text, copies, r.digest)
	}
}

func isPolicy(text string) bool {
	_, is := documentIn(text)
	return is
}

func (r *redactor) replaceCopies(text string) string {
	return replaceSpans(text, append(r.copies.find(text), r.encoded.find(text)...), r.digest)
}

func (r *redactor) key(key string, _ place) string {
	switch {
	case r.secretKeys[key]:
		return r.digest(key)
	case len(key) < shortestSought, r.addressed[key]:
		return key
	case r.secrets[key] || len(r.copies.find(key))+len(r.encoded.find(key)) > 0:
		return r.digest(key)
	default:
		return key
	}
}
