package inputs

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/finding"
	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/rule"
)

// mostMistakes bounds the findings for one plan. Further wrong values are counted in the last.
const mostMistakes = 10

func findWrongShapes(in *rule.Run) []finding.Finding {
	if !in.Plan.Failed {
		return droppedAttributes(in, nil)
	}
	d := rule.Shared(in, diagnose)
	explains := map[*shape.Mismatch][]*failure{}
	for _, f := range d.failures {
		for _, mismatch := range f.mismatches {
			explains[mismatch] = append(explains[mismatch], f)
		}
	}
	mend := d.fix(in)
	var findings []finding.Finding
	for _, mismatches := range mistakes(d.blamed) {
		result := describeMistake(mismatches)
		result.Mend = mend
		if changed(mismatches[0].Demand, in) {
			result.Causes = append(result.Causes, rule.At(mismatches[0].Demand))
		}
		for _, mismatch := range mismatches {
			for _, f := range explains[mismatch] {
				if ref := (finding.Ref{Rule: finding.PlanFailed, Subject: f.subject}); !slices.Contains(result.Explains, ref) {
					result.Explains = append(result.Explains, ref)
				}
			}
		}
		findings = append(findings, result)
	}
	return append(findings, droppedAttributes(in, d.blamed)...)
}

// mistakes groups the faults that one slip caused, each group led by its earliest.
func mistakes(mismatches []*shape.Mismatch) [][]*shape.Mismatch {
	var groups [][]*shape.Mismatch
	for _, mismatch := range mismatches {
		at := slices.IndexFunc(groups, func(group []*shape.Mismatch) bool {
			return extent(group[0]).Holds(mismatch.Site) || extent(mismatch).Holds(group[0].Site)
		})
		switch {
		case at >= 0:
			groups[at] = append(groups[at], mismatch)
		case len(groups) == mostMistakes:
			groups[mostMistakes-1] = append(groups[mostMistakes-1], mismatch)
		default:
			groups = append(groups, []*shape.Mismatch{mismatch})
		}
	}
	return groups
}

// extent is the part of the input that a fault's slip spoils.
func extent(mismatch *shape.Mismatch) *shape.Site {
	if kind := mismatch.LikelyCause.Kind; kind == shape.ClosedLate || kind == shape.LevelMissing {
		return mismatch.LikelyCause.Site
	}
	return mismatch.Site
}

func describeMistake(mismatches []*shape.Mismatch) finding.Finding {
	first, cause := mismatches[0], mismatches[0].LikelyCause
	others := map[hcl.Range]*shape.Site{}
	for _, mismatch := range mismatches[1:] {
		if cause.Kind == shape.NoSlip && first.Site.Holds(mismatch.Site) || mismatch.LikelyCause.Kind == shape.LevelMissing && cause.Kind != shape.ClosedLate {
			cause = mismatch.LikelyCause
		}
		if mismatch.Site.Range != first.Site.Range {
			others[mismatch.Site.Range] = mismatch.Site
		}
	}
	result := finding.Finding{
		Location: rule.At(first.Site.Range), Subject: siteSubject(first.Site),
		Summary: finding.Textf("The plan fails because %s", describeMismatch(first)),
		Detail:  finding.Textf("It is read at %s.", place(first.Demand)),
		Advice:  remedy(cause, first),
	}
	if cause.Kind == shape.LevelMissing && !cause.Site.AnyEntryHas(cause.Name) {
		// That each of its attributes fails in turn is only the symptom.
		result.Summary = finding.Textf("The plan fails because %s is one object, where a list or map of objects is expected.", code(cause.Site.Path()))
		result.Advice = finding.Textf("A level is likely missing: put it in a list or under a key.")
		maps.DeleteFunc(others, func(_ hcl.Range, site *shape.Site) bool { return cause.Site.Holds(site) })
	}
	if count := len(others); count > 0 {
		result.Detail = finding.Sentences(result.Detail, finding.Textf("%d more %s too.", count, finding.Plural(count, "value fails", "values fail")))
	}
	if cause.Site != nil && cause.Site != first.Site && cause.Kind != shape.TooDeep {
		result.Causes = []finding.Location{rule.At(cause.Site.Range)}
	}
	return result
}

func siteSubject(site *shape.Site) string { return site.Range.Filename + ": " + site.Path() }

// describeMismatch says what a value is and what it should be, as the end of a sentence.
func describeMismatch(mismatch *shape.Mismatch) finding.Text {
	path, need := code(mismatch.Site.Path()), mismatch.Constraint
	subject := finding.Textf("%s", path)
	if mismatch.Site.Parent.Secret() {
		subject = finding.Textf("a part of the sensitive %s", path)
	}
	switch {
	case need.Key:
		return finding.Textf("%s names nothing in the map that it is looked up in.", subject)
	case need.Alike && need.Attribute != "":
		return finding.Textf("%s lacks %s, which the entries beside it have.", subject, code(need.Attribute))
	case need.Alike:
		return finding.Textf("%s has other attributes than the entries beside it.", subject)
	case need.Attribute != "" && mismatch.Found == shape.Map:
		return finding.Textf("%s has no attribute %s.", subject, code(need.Attribute))
	case need.Attribute != "":
		return finding.Textf("%s is %s, where an object with %s is expected.", subject, mismatch.Found, code(need.Attribute))
	default:
		return finding.Textf("%s is %s, where %s is expected.", subject, mismatch.Found, need.Kind)
	}
}

func remedy(cause shape.LikelyCause, mismatch *shape.Mismatch) finding.Text {
	name := code(cause.Name)
	switch cause.Kind {
	case shape.ClosedLate:
		return finding.Textf("%s (line %d) is a variable of its own, so the block before it is likely closed too late. Move it to the top level.",
			code(cause.Site.Name), cause.Site.Range.Start.Line)
	case shape.TooDeep:
		return finding.Textf("It likely sits too deep: %s is read directly under %s (line %d).",
			code(mismatch.Site.Name), code(cause.Site.Path()), cause.Site.Range.Start.Line)
	case shape.Misspelt:
		return finding.Textf("%s (line %d) is likely misspelt. Did you mean %s?", code(cause.Site.Name), cause.Site.Range.Start.Line, name)
	case shape.LevelMissing:
		return finding.Textf("A level is likely missing: %s is read as a collection of objects with %s, and is one such object. Put it in a list or under a key.",
			code(cause.Site.Path()), name)
	case shape.LevelExtra:
		return finding.Textf("There is likely a level too many, or a block before it is closed too late: %s is one level down, in %s.",
			name, code(cause.Site.Path()))
	case shape.Unwrapped:
		return finding.Textf("A level is likely missing. Write it as %s.", code(fmt.Sprintf("{ %s = … }", cause.Name)))
	case shape.OneForList:
		// The slip may be that of another expression, which wants something else of the same value.
		if !mismatch.Constraint.Kind.Primitive() {
			return finding.Textf("A single element needs its brackets too: %s.", code("[…]"))
		}
	case shape.ListForOne:
		return finding.Textf("There is likely a pair of brackets too many.")
	}
	switch found, need := mismatch.Found, mismatch.Constraint; {
	case need.Alike:
		return finding.Textf("The elements of a %s or %s must be alike. Give them the same attributes, or use an object type with %s.",
			code("list(any)"), code("map(any)"), code("optional"))
	case found == shape.Map && need.Attribute != "":
		return finding.Textf("Add it, or make it optional where it is read.")
	case found == shape.List && need.Kind == shape.Map:
		return finding.Textf("Give each element a key: %s.", code("{ name = … }"))
	case found == shape.Null && need.Kind == shape.List:
		return finding.Textf("For none, write %s.", code("[]"))
	default:
		return nil
	}
}
