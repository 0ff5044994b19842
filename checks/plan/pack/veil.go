package pack

import (
	"slices"
	"strings"
	"sync"

	"steadyplan/checks/plan"
)

// Veiled returns a plain plan in which every value is sensitive that Redact would hide, so that a report shows the same
// of both. The values stay as they are, and the given plan is not changed. The plan is surveyed only once something is asked.
func Veiled(given *plan.Plan) *plan.Plan {
	if given.Packed {
		return given
	}
	p, result := *given, *given
	judge := sync.OnceValue(func() *redactor { return newRedactor(surveyOf(&p)) })
	var mu sync.Mutex
	answers := map[string]bool{}
	veil := &plan.Veil{
		Text: func(text string) bool {
			mu.Lock()
			defer mu.Unlock()
			hidden, known := answers[text]
			if !known {
				hidden = judge().hides(text)
				answers[text] = hidden
			}
			return hidden
		},
		Number: func(text string) bool { return p.HoldsSecrets && judge().hidesNumber(text) },
	}
	isReadableKey := func(key string) bool { return !p.HoldsSecrets && isFieldName(key) || judge().isReadableKey(key) }

	changes := make([]plan.Change, len(p.Changes))
	result.Changes, result.DataSources, result.Variables = make([]*plan.Change, len(changes)), slices.Clone(p.DataSources), map[string]plan.Value{}
	for i, change := range p.Changes {
		changes[i], result.Changes[i] = *change, &changes[i]
		changes[i].Before, changes[i].After = change.Before.Behind(veil), change.After.Behind(veil)
		changes[i].ReplacePaths = readablePaths(change, isReadableKey)
	}
	for i, source := range p.DataSources {
		result.DataSources[i].Value = source.Value.Behind(veil)
	}
	for name, value := range p.Variables {
		if result.Variables[name] = value.Behind(veil); hasHiddenKey(value.Raw(), isReadableKey) {
			result.Variables[name] = value.Marked()
		}
	}
	return &result
}

// readablePaths ends each path that forces a replacement at the map whose key is hidden, since reports name those paths.
func readablePaths(change *plan.Change, isReadableKey func(string) bool) []string {
	paths := slices.Clone(change.ReplacePaths)
	for i, path := range paths {
		steps := strings.Split(path, ".")
		for depth := 1; depth < len(steps); depth++ {
			outer, rest := strings.Join(steps[:depth], "."), strings.Join(steps[depth:], ".")
			if holdsKey(change.Before.At(outer), rest) || holdsKey(change.After.At(outer), rest) {
				steps = append(steps[:depth], rest) // A key may itself have dots in it.
			}
			if !isTrivial(steps[depth]) && !isReadableKey(steps[depth]) {
				paths[i] = outer
				break
			}
		}
	}
	return paths
}

func holdsKey(value plan.Value, key string) bool {
	fields, _ := value.Raw().(map[string]any)
	_, held := fields[key]
	return held
}

func hasHiddenKey(raw any, isReadableKey func(string) bool) bool {
	switch raw := raw.(type) {
	case []any:
		return slices.ContainsFunc(raw, func(element any) bool { return hasHiddenKey(element, isReadableKey) })
	case map[string]any:
		for key, inner := range raw {
			if !isReadableKey(key) || hasHiddenKey(inner, isReadableKey) {
				return true
			}
		}
	}
	return false
}
