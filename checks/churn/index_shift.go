package churn

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// IndexShift reports objects that are replaced or rewritten because their position in a list changed.
var IndexShift = &rule.Rule{ID: "index-shift", Severity: finding.Error, Run: findIndexShifts}

// shownKeys is how many for_each keys a message names.
const shownKeys = 4

func findIndexShifts(in *rule.Run) []finding.Finding {
	var findings []finding.Finding
	for _, c := range rule.Shared(in, analyse).shifts {
		f := c.finding(func(f *finding.Finding) {
			if f.Advice = finding.Sentences(shiftAdvice(c), lastingRemedy(in, c)); c.unconverted == nil && c.inPlace == nil {
				f.Keys = c.keys
			}
		})
		f.Causes = listOrigins(in, c)
		objects := finding.Plural(len(c.pairs), "object that is", "objects that are")
		f.Summary = finding.Textf("A shift in %s would %s %d %s still wanted.", c.blockName(), harm(c.pairs), len(c.pairs), objects)
		f.Detail = finding.Sentences(newPositions(c), dataAtStake(c.pairs))
		findings = append(findings, f)
	}
	return findings
}

// newPositions says where the instances of the cause's block went, and names the blocks that shift along.
func newPositions(c *cause) finding.Text {
	type hop struct{ from, to addrs.Key }
	var hops []hop
	var along []string
	names, seen := map[hop]string{}, map[string]bool{}
	for _, pair := range c.pairs {
		from, to, depth := addrs.PathOf(pair.Old.Address), addrs.PathOf(pair.New.Address), shiftedSteps(pair)[0]
		h, block := hop{from[depth].Key, to[depth].Key}, to[depth].Name
		if _, listed := names[h]; !listed {
			hops, names[h] = append(hops, h), ""
		}
		switch {
		case block == c.at.Last().Name && names[h] == "":
			names[h] = plainName(pair)
		case block != c.at.Last().Name && !seen[block]:
			along, seen[block] = append(along, block), true
		}
	}
	// A name that several share, such as the role of a list of grants, tells nothing.
	telling := len(slices.Compact(slices.Sorted(maps.Values(names)))) == len(names)
	text := finding.Textf("Its instances are keyed by position: %s.", firstFew(hops, func(h hop) finding.Text {
		if names[h] == "" || !telling {
			return finding.Textf("%s is now %s", finding.Code(h.from.String()), finding.Code(h.to.String()))
		}
		return finding.Textf("%s goes from %s to %s", finding.Code(names[h]), finding.Code(h.from.String()), finding.Code(h.to.String()))
	}))
	if len(along) == 0 {
		return text
	}
	return finding.Sentences(text, finding.Textf("%s %s along.", finding.Names(along, shownPairs), finding.Plural(len(along), "shifts", "shift")))
}

// guid is a name that the cloud makes up, as for Azure's role assignments. The reader has never seen it.
var guid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// plainName returns what a pair's object is called. What else identifies an object, such as a range or a URL, is not for a report.
func plainName(pair match.Pair) string {
	for _, path := range provider.For(pair.Old.Address.Type).Names {
		old, next := pair.Old.Before.At(path), pair.New.After.At(path)
		if guid.MatchString(old.Shown()) && next.IsUnknown() {
			continue
		}
		if (strings.HasSuffix(path, "name") || strings.HasSuffix(path, "_id")) && !old.IsSensitive() && !next.IsSensitive() && old.Shown() != "" {
			return old.Shown()
		}
	}
	return ""
}

func harm(pairs []match.Pair) string {
	if pairs[0].Old.Abandons() {
		return "leave unmanaged, and create again,"
	}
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
	case c.inPlace != nil && c.inPlace.Names:
		return finding.Textf("Give each entry the %s that its object has now, which then no longer comes from its position.", finding.Code("name"))
	case c.inPlace != nil:
		return finding.Textf("Leave the old entries where they were, and add new ones at the end. With %s, the order would not matter.", forEachWith(c.keys))
	case c.rewrite != nil && c.rewrite.Renamed != nil:
		advice := finding.Textf("Terraform cannot move objects between the indexes of one block, so rename %s to %s and move them there.",
			finding.Code(c.rewrite.Renamed.RefName()), finding.Code(c.rewrite.NewName))
		if c.rewrite.Renamed.Syntax.Type == "module" {
			advice = finding.Sentences(advice, finding.Textf("Then run %s.", finding.Code("terraform init")))
		}
		return finding.Sentences(advice,
			finding.Textf("The list stays positional, and is not converted to %s because %s.", finding.Code("for_each"), c.unconverted))
	case c.rewrite == nil && c.fix != nil:
		return finding.Textf("Say which object stays with a %s block.", finding.Code("moved"))
	default:
		return finding.Sentences(finding.Textf("Use %s, and move each survivor from its old index to its key; a %s block between two indexes does not work.",
			forEachWith(c.keys), finding.Code("moved")), oldIndexAdvice(c))
	}
}

func forEachWith(keys []string) finding.Text {
	if len(keys) == 0 {
		return finding.Textf("%s with keys that name the objects", finding.Code("for_each"))
	}
	return finding.Textf("%s with the %s %s", finding.Code("for_each"), finding.Plural(len(keys), "key", "keys"), finding.Names(keys, shownKeys))
}

func oldIndexAdvice(c *cause) finding.Text {
	if c.rewrite == nil || c.rewrite.OldIndexes == "" {
		return nil
	}
	return finding.Textf("A value is computed from the position, so %s keeps each object's present one.", finding.Code("local."+c.rewrite.OldIndexes))
}

// listScope returns the module instance that holds the cause's group, or nil if its source is not at hand.
func listScope(in *rule.Run, c *cause) *source.Scope {
	if len(c.group.Blocks) == 0 {
		return nil
	}
	return in.Head.Scope(c.at[:len(c.at)-1].Modules())
}

// lastingRemedy suggests a map where the list is a module's variable, and its keys would have to be made up from values.
func lastingRemedy(in *rule.Run, c *cause) finding.Text {
	scope := listScope(in, c)
	if scope == nil {
		return nil
	}
	for _, step := range scope.Follow(c.group.List()) {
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
