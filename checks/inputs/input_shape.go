package inputs

import (
	"fmt"
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/rule"
)

// mostMistakes bounds the findings for one plan. Further wrong values are counted in the last.
const mostMistakes = 10

func findWrongShapes(in *rule.Input) []finding.Finding {
	if !in.Plan.Failed {
		return droppedAttributes(in, nil)
	}
	d := rule.Shared(in, diagnose)
	explains := map[*shape.Fault][]*failure{}
	for _, f := range d.failures {
		for _, fault := range f.faults {
			explains[fault] = append(explains[fault], f)
		}
	}
	fix := d.fix(in)
	var findings []finding.Finding
	for _, faults := range mistakes(d.blamed) {
		result := describeMistake(faults)
		result.Fix = fix
		for _, fault := range faults {
			for _, f := range explains[fault] {
				if ref := (finding.Ref{Rule: planFailed, Subject: f.subject}); !slices.Contains(result.Explains, ref) {
					result.Explains = append(result.Explains, ref)
				}
			}
		}
		findings = append(findings, result)
	}
	return append(findings, droppedAttributes(in, d.blamed)...)
}

// mistakes groups the faults that one slip caused, each group led by its earliest.
func mistakes(faults []*shape.Fault) [][]*shape.Fault {
	var groups [][]*shape.Fault
	for _, fault := range faults {
		at := slices.IndexFunc(groups, func(group []*shape.Fault) bool {
			return extent(group[0]).Holds(fault.Site) || extent(fault).Holds(group[0].Site)
		})
		switch {
		case at >= 0:
			groups[at] = append(groups[at], fault)
		case len(groups) == mostMistakes:
			groups[mostMistakes-1] = append(groups[mostMistakes-1], fault)
		default:
			groups = append(groups, []*shape.Fault{fault})
		}
	}
	return groups
}

// extent is the part of the input that a fault's slip spoils.
func extent(fault *shape.Fault) *shape.Site {
	if kind := fault.Slip.Kind; kind == shape.ClosedLate || kind == shape.LevelMissing {
		return fault.Slip.Site
	}
	return fault.Site
}

func describeMistake(faults []*shape.Fault) finding.Finding {
	first, slip := faults[0], faults[0].Slip
	others := map[string]bool{}
	for _, fault := range faults[1:] {
		if slip.Kind == shape.NoSlip && first.Site.Holds(fault.Site) || fault.Slip.Kind == shape.LevelMissing && slip.Kind != shape.ClosedLate {
			slip = fault.Slip
		}
		if fault.Site.Range != first.Site.Range {
			others[fault.Site.Range.String()] = true
		}
	}
	result := finding.Finding{
		Location: rule.At(first.Site.Range), Subject: first.Site.Range.Filename + ": " + first.Site.Path(),
		Summary: finding.Textf("The plan fails because %s", mismatch(first)),
		Detail:  finding.Textf("It is read at %s.", place(first.Demand)),
		Advice:  remedy(slip, first),
	}
	if count := len(others); count > 0 {
		result.Detail = finding.Sentences(result.Detail, finding.Textf("%d more %s too.", count, finding.Plural(count, "value fails", "values fail")))
	}
	if slip.Site != nil && slip.Site != first.Site && slip.Kind != shape.TooDeep {
		result.Causes = []finding.Location{rule.At(slip.Site.Range)}
	}
	return result
}

// mismatch says what a value is and what it should be, as the end of a sentence.
func mismatch(fault *shape.Fault) finding.Text {
	path, need := code(fault.Site.Path()), fault.Need
	subject := finding.Textf("%s", path)
	if fault.Site.Parent.Secret() {
		subject = finding.Textf("a part of the sensitive %s", path)
	}
	switch {
	case need.KeyOf != nil:
		return finding.Textf("%s names nothing in the map at %s.", subject, place(*need.KeyOf))
	case need.Attribute != "" && fault.Found == shape.Map:
		return finding.Textf("%s has no attribute %s.", subject, code(need.Attribute))
	case need.Attribute != "":
		return finding.Textf("%s is %s, where an object with %s is expected.", subject, fault.Found, code(need.Attribute))
	default:
		return finding.Textf("%s is %s, where %s is expected.", subject, fault.Found, need.Kind)
	}
}

func remedy(slip shape.Slip, fault *shape.Fault) finding.Text {
	name := code(slip.Name)
	switch slip.Kind {
	case shape.ClosedLate:
		return finding.Textf("%s (line %d) is a variable of its own, so the block before it is likely closed too late. Move it to the top level.",
			code(slip.Site.Name), slip.Site.Range.Start.Line)
	case shape.TooDeep:
		return finding.Textf("It likely sits too deep: %s is read directly under %s (line %d).",
			code(fault.Site.Name), code(slip.Site.Path()), slip.Site.Range.Start.Line)
	case shape.Misspelt:
		return finding.Textf("%s (line %d) is likely misspelt. Did you mean %s?", code(slip.Site.Name), slip.Site.Range.Start.Line, name)
	case shape.LevelMissing:
		return finding.Textf("A level is likely missing: %s is read as a collection of objects with %s, and is one such object. Put it in a list or under a key.",
			code(slip.Site.Path()), name)
	case shape.LevelExtra:
		return finding.Textf("There is likely a level too many: move %s out of %s.", name, code(slip.Site.Path()))
	case shape.Unwrapped:
		return finding.Textf("A level is likely missing. Write it as %s.", code(fmt.Sprintf("{ %s = … }", slip.Name)))
	case shape.OneForList:
		return finding.Textf("A single element needs its brackets too: %s.", code("[…]"))
	default:
		return nil
	}
}

// droppedAttributes reports the attributes that the change lets a typed object discard.
func droppedAttributes(in *rule.Input, blamed []*shape.Fault) []finding.Finding {
	if in.Head == nil || in.Base == nil {
		return nil
	}
	drops := shape.Drops(in.Head)
	if len(drops) == 0 {
		return nil
	}
	identify := func(drop shape.Drop) string { return drop.Site.Range.Filename + ": " + drop.Site.Path() }
	// Positions in a list shift, so the base's drops are counted by their names.
	kindOf := func(drop shape.Drop) [2]string { return [2]string{drop.Variable.Name(), drop.Site.Name} }
	before, wasAt, growth := shape.Drops(in.Base), map[string]int{}, map[[2]string]int{}
	for _, drop := range before {
		wasAt[identify(drop)]++
		growth[kindOf(drop)]--
	}
	for _, drop := range drops {
		growth[kindOf(drop)]++
	}
	var findings []finding.Finding
	for _, drop := range drops {
		if wasAt[identify(drop)] > 0 && inBase(drop.Site.Range, in) {
			wasAt[identify(drop)]--
			continue
		}
		known := slices.ContainsFunc(blamed, func(fault *shape.Fault) bool { return fault.Site.Holds(drop.Site) })
		if growth[kindOf(drop)] > 0 && !known && len(findings) < mostMistakes {
			result := describeDrop(drop)
			result.Subject = identify(drop)
			findings = append(findings, result)
		}
	}
	return findings
}

// describeDrop offers no fix: a setting that begins to take effect can replace what it is set on.
func describeDrop(drop shape.Drop) finding.Finding {
	result := finding.Finding{
		Severity: finding.Warning, Location: rule.At(drop.Site.Range),
		Summary: finding.Textf("%s has no effect.", code(drop.Site.Path())),
		Detail: finding.Textf("The type of %s (%s) has no such attribute, and Terraform drops it without a word.",
			code("var."+drop.Variable.Name()), place(drop.Variable.Range)),
		Advice: finding.Textf("Remove it, or add it to the type."),
	}
	if drop.Site.Parent.Secret() {
		result.Summary = finding.Textf("An attribute in the sensitive %s has no effect.", code(drop.Site.Path()))
	}
	if drop.Meant != "" {
		result.Advice = finding.Textf("Did you mean %s?", code(drop.Meant))
	}
	return result
}
