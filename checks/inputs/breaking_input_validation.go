package inputs

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
	"steadyplan/checks/upgrade"
)

// longestShown keeps a value that was only built to test a length out of a sentence.
const longestShown = 70

// validationBreak looks for a value that the base took, and that a validation now refuses.
func (c moduleChange) validationBreak(old, variable *source.Block) (breakage, bool) {
	if old == nil || len(variable.Nested("validation")) == 0 {
		return breakage{}, false
	}
	none := &plan.Plan{OpenTofu: true}
	comparison := upgrade.Compare(c.baseRepo.Root(c.head.Dir, none), c.repo.Root(c.head.Dir, none))
	refused := comparison.Refused(variable.Name())
	b := breakage{
		block: variable, what: finding.Textf("has a stricter validation"), instead: finding.Textf("go on taking the old values"),
		breaks: func(call *source.Block) bool {
			return slices.ContainsFunc(c.passed(variable, call), func(value cty.Value) bool { return comparison.Refuses(variable.Name(), value) })
		},
	}
	var shown []string
	for _, value := range refused {
		if text, err := ctyjson.Marshal(value, value.Type()); err == nil && len(text) <= longestShown && !slices.Contains(shown, string(text)) {
			shown = append(shown, string(text))
		}
	}
	if len(shown) > 0 && !isSensitive(variable) && !isSensitive(old) {
		b.what = finding.Textf("has a validation that now refuses %s", finding.Names(shown[:min(len(shown), mostNames)], mostNames))
	}
	return b, len(refused) > 0
}
