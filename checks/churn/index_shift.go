package churn

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/churn/moved"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// IndexShift reports objects that are replaced or rewritten because their position in a list changed.
var IndexShift = &rule.Rule{ID: "index-shift", Severity: finding.Error, Run: findIndexShifts}

// shownKeys is how many for_each keys a message names.
const shownKeys = 4

func findIndexShifts(in *rule.Input) []finding.Finding {
	var findings []finding.Finding
	for _, c := range rule.Shared(in, analyse).shifts {
		f := c.finding(in)
		f.Causes = listOrigins(in, c)
		if c.unconverted == nil {
			f.Keys = c.keys
		}
		objects := finding.Plural(len(c.pairs), "object that is", "objects that are")
		f.Summary = finding.Textf("A shift in %s would %s %d %s still wanted.", c.blockName(), harm(c.pairs), len(c.pairs), objects)
		f.Detail = finding.Sentences(
			finding.Textf("Its instances are keyed by position, and the positions changed: %s.", journeys(c.pairs)), dataAtStake(c.pairs))
		f.Advice = finding.Sentences(shiftAdvice(c), lastingRemedy(in, c), c.withheld())
		findings = append(findings, f)
	}
	return findings
}

func harm(pairs []match.Pair) string {
	destroyed := 0
	for _, pair := range pairs {
		if pair.Old.Deletes() {
			destroyed++
		}
	}
	switch destroyed {
	case len(pairs):
		return "destroy"
	case 0:
		return "overwrite"
	default:
		return "destroy or overwrite"
	}
}

func shiftAdvice(c *cause) finding.Text {
	switch {
	case c.rewrite != nil && c.rewrite.Renamed != nil:
		advice := finding.Textf("Terraform cannot move objects between the indexes of one block, so rename %s to %s and move them there.",
			finding.Code(moved.NameOf(c.rewrite.Renamed)), finding.Code(c.rewrite.NewName))
		if c.rewrite.Renamed.Syntax.Type == "module" {
			advice = finding.Sentences(advice, finding.Textf("Then run %s.", finding.Code("terraform init")))
		}
		return finding.Sentences(advice,
			finding.Textf("The list stays positional, and is not converted to %s because %s.", finding.Code("for_each"), c.unconverted))
	case c.rewrite == nil && c.fix != nil:
		return finding.Textf("Say which object stays with a %s block.", finding.Code("moved"))
	default:
		return finding.Sentences(finding.Textf("Use %s, and move each survivor from its old index to its key; a %s block between two indexes does not work.",
			forEachWith(c.keys), finding.Code("moved")), pinAdvice(c))
	}
}

func forEachWith(keys []string) finding.Text {
	if len(keys) == 0 {
		return finding.Textf("%s with keys that name the objects", finding.Code("for_each"))
	}
	return finding.Textf("%s with the %s %s", finding.Code("for_each"), finding.Plural(len(keys), "key", "keys"), finding.Names(keys, shownKeys))
}

func pinAdvice(c *cause) finding.Text {
	if c.rewrite == nil || c.rewrite.Pins == "" {
		return nil
	}
	return finding.Textf("A value is computed from the position, so %s keeps each object's present one.", finding.Code("local."+c.rewrite.Pins))
}

// listScope returns the module instance that holds the cause's family, or nil if its source is not at hand.
func listScope(in *rule.Input, c *cause) *source.Scope {
	if len(c.family.Blocks) == 0 {
		return nil
	}
	return in.Head.Scope(c.at[:len(c.at)-1].Modules())
}

// lastingRemedy suggests a map where the list is a module's variable, and its keys would have to be made up from values.
func lastingRemedy(in *rule.Input, c *cause) finding.Text {
	scope := listScope(in, c)
	if scope == nil {
		return nil
	}
	for _, step := range scope.Follow(c.family.List()) {
		variable := scope.Module.Variables[step.Name]
		if step.Kind != source.VariableStep || step.Scope != scope || variable == nil {
			continue
		}
		if kind, _ := source.VariableType(variable); kind.IsListType() && kind.ElementType().IsObjectType() {
			breaks := "whatever sets it"
			if scope.Parent != nil {
				breaks = "the module's callers"
			}
			return finding.Textf("The lasting remedy is to make %s a %s, which breaks %s.", finding.Code("var."+step.Name), finding.Code("map(object)"), breaks)
		}
	}
	return nil
}

// listOrigins returns where the list is written: first what this change edited, then literal lists, then the rest.
func listOrigins(in *rule.Input, c *cause) []finding.Location {
	scope := listScope(in, c)
	if scope == nil {
		return nil
	}
	steps := slices.DeleteFunc(scope.Follow(c.family.List()), func(step source.Step) bool {
		return step.Kind == source.ResourceStep || step.Range.Filename == ""
	})
	likelihood := func(step source.Step) int {
		score := 0
		text, _ := in.HeadRepo.Read(step.Range.Filename)
		if step.Definition == nil {
			score++
		} else {
			text = step.Range.SliceBytes(text)
			if _, literal := step.Definition.Expr.(*hclsyntax.TupleConsExpr); literal {
				score++
			}
		}
		if before, _ := in.BaseRepo.Read(step.Range.Filename); in.BaseRepo != nil && !bytes.Contains(before, text) {
			score += 2
		}
		return score
	}
	slices.SortStableFunc(steps, func(a, b source.Step) int { return cmp.Compare(likelihood(b), likelihood(a)) })
	var origins []finding.Location
	for _, step := range steps {
		origins = append(origins, rule.At(step.Range))
	}
	return origins
}
