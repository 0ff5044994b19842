package pack

import (
	"slices"
	"strings"

	"steadyplan/checks/plan"
)

// MarkCopies returns a plain plan with marks on the copies of its marked values, which Terraform leaves unmarked
// after nonsensitive(), in computed attributes and in the state. A report then hides what it would hide if the plan
// were packed. The values stay as they are, and the given plan is not changed.
func MarkCopies(p *plan.Plan) *plan.Plan {
	if !p.HoldsSecrets {
		return p
	}
	found := surveyMarked(p)
	result := *p
	result.Changes, result.DataSources, result.Variables = slices.Clone(p.Changes), slices.Clone(p.DataSources), map[string]plan.Value{}
	for i, change := range p.Changes {
		before, inBefore := change.Before.Marking(found.holdsCopy)
		if !inBefore && change.Actions.NoOp() {
			continue // Most of a plan, and the same afterwards.
		}
		after, inAfter := change.After.Marking(found.holdsCopy)
		if inBefore || inAfter || len(change.ReplacePaths) > 0 {
			marked := *change
			marked.Before, marked.After, marked.ReplacePaths = before, after, found.pathsWithoutSecrets(change)
			result.Changes[i] = &marked
		}
	}
	for i, source := range p.DataSources {
		result.DataSources[i].Value, _ = source.Value.Marking(found.holdsCopy)
	}
	for name, value := range p.Variables {
		result.Variables[name], _ = value.Marking(found.holdsCopy)
	}
	return &result
}

func surveyMarked(p *plan.Plan) *survey {
	s := newSurvey(p)
	note := func(text string) { s.risks[text] = marked }
	for _, change := range p.Changes {
		change.Before.EachMarked(note)
		change.After.EachMarked(note)
	}
	for _, source := range p.DataSources {
		source.Value.EachMarked(note)
	}
	for _, value := range p.Variables {
		value.EachMarked(note)
	}
	for _, value := range p.MarkedElsewhere {
		if !isBundle(value) {
			value.EachMarked(note)
		}
	}
	s.chooseSecrets()
	return s
}

// isBundle is true of an output that is marked as a whole for one secret in it, beside all the names.
func isBundle(value plan.Value) bool {
	return value.IsSensitive() && (value.IsObject() || value.IsList())
}

func (s *survey) holdsCopy(text string) bool {
	return s.secrets[text] || s.copies.occursIn(text) || s.encoded.occursIn(text)
}

// pathsWithoutSecrets ends a path at the map whose key is a secret, since reports name what forces a replacement.
func (s *survey) pathsWithoutSecrets(change *plan.Change) []string {
	paths := slices.Clone(change.ReplacePaths)
	for i, path := range paths {
		attribute, keys, _ := strings.Cut(path, ".")
		inMarked := change.Before.Attr(attribute).IsSensitive() || change.After.Attr(attribute).IsSensitive()
		if !s.addressed[keys] && s.holdsCopy(keys) || inMarked && !isAttributeName(keys) {
			paths[i] = attribute
		}
	}
	return paths
}
