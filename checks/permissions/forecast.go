package permissions

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// outlook is what an unknown value will turn out to be, compared with the state.
type outlook int

const (
	comesBack outlook = iota
	unforeseeable
	changes
)

// anything stands for a string that a deferred data source has yet to read.
const anything = "steadyplan0not0read0yet"

// settle returns the plan as the apply will see it. What a replaced object derives from its name, such as its ARN,
// is as it was. What a deferred data source reads is anything.
func (a *analysis) settle() *plan.Plan {
	settled := *a.Plan
	settled.Changes = slices.Clone(a.Plan.Changes)
	for i, change := range settled.Changes {
		after, _ := change.After.Raw().(map[string]any)
		if after == nil || !change.After.HasUnknown() {
			continue
		}
		after = maps.Clone(after)
		unknown := map[string]any{}
		old := a.formerSelf(change)
		for _, name := range change.After.Names() {
			switch value := change.After.Attr(name); {
			case !value.HasUnknown():
			case change.Address.Data && value.IsUnknown():
				after[name] = anything
			case old != nil && derivedFromName(old, name):
				after[name] = old.Before.Attr(name).Raw()
			default:
				unknown[name] = unknownMask(value)
			}
		}
		copied := *change
		copied.After = plan.NewValue(after, unknown, nil)
		settled.Changes[i] = &copied
	}
	return &settled
}

func unknownMask(value plan.Value) any {
	switch {
	case value.IsObject():
		mask := map[string]any{}
		for _, name := range value.Names() {
			mask[name] = unknownMask(value.Attr(name))
		}
		return mask
	case value.IsList():
		var mask []any
		for _, element := range value.Elements() {
			mask = append(mask, unknownMask(element))
		}
		return mask
	default:
		return value.IsUnknown()
	}
}

// formerSelf returns the change whose old object had the name that this one's new object has, or nil.
func (a *analysis) formerSelf(change *plan.Change) *plan.Change {
	old := a.Matches.Origin(change)
	if old == nil {
		old = change
	}
	if old.Before.Raw() == nil {
		return nil
	}
	for _, name := range change.After.Names() {
		was, is := old.Before.Attr(name), change.After.Attr(name)
		text, known := is.Scalar()
		if former, _ := was.Scalar(); known && former != text && !strings.EqualFold(former, text) && spelledOut(old, name, former) {
			return nil
		}
	}
	return old
}

// spelledOut reports whether an attribute's old value is a part of the old object's id or ARN.
func spelledOut(old *plan.Change, attribute, value string) bool {
	full := reader(old.Before.Attr).one("id", "arn").text
	return attribute == "path" || value != "" && slices.Contains(strings.FieldsFunc(full, isSeparator), value)
}

func isSeparator(r rune) bool { return strings.ContainsRune("/:,@.", r) }

// derivedFromName reports whether a computed attribute only spells out the name that the object keeps.
func derivedFromName(old *plan.Change, attribute string) bool {
	if !slices.Contains([]string{"id", "arn", "name", "self_link", "url", "email", "member", "project", "region", "zone"}, attribute) {
		return false
	}
	value, _ := old.Before.Attr(attribute).Scalar()
	if attribute == "project" || attribute == "region" || attribute == "zone" {
		return value != ""
	}
	if old.After.Attr("name").IsUnknown() && reader(old.Before.Attr).one("name_prefix|bucket_prefix").text != "" {
		return false
	}
	_, tail := cutLast(strings.ReplaceAll(value, ":", "/"), "/")
	for _, other := range old.Before.Names() {
		name, _ := old.Before.At(strings.Replace(other, "metadata", "metadata.0.name", 1)).Scalar()
		chosen := other != "id" && !old.After.Attr(other).IsUnknown()
		if chosen && name != "" && (tail == name || strings.HasPrefix(tail, name+"@") || strings.HasSuffix(tail, "."+name)) {
			return true
		}
	}
	return false
}

// foresee tells whether an attribute that is wholly or partly unknown will be as it was.
func (a *analysis) foresee(change *plan.Change, attribute string) outlook {
	was, planned := change.Before.Attr(attribute), change.After.Attr(attribute)
	if !a.graph.sets(change.Address, attribute) && planned.IsUnknown() {
		if n := a.graph.node(change.Address); n.block() != nil || n.config() != nil {
			return comesBack
		}
	}
	if planned.IsList() && (len(planned.Elements()) != len(was.Elements()) || !stringsOf(was.Raw()).includes(planned.Raw())) {
		return changes
	}
	var deferred []*plan.Change
	for _, origin := range a.origins(a.foreseen(), change.Address, attribute) {
		switch from := a.byAddress()[origin.Address]; {
		case a.isNew(origin):
			return changes
		case from != nil && from.Address.Data:
			deferred = append(deferred, from)
		}
	}
	value := cty.DynamicVal
	if argument := argumentAt(a.Head.Block(change.Address), attribute); argument != nil {
		value, _ = source.Plain(evaluate(a.foreseen(), change.Address, argument.Expr))
	}
	if len(deferred) == 1 && provider.IsPolicyBuilder(deferred[0].Address.Type) && (!value.IsKnown() || value.RawEquals(cty.StringVal(anything))) {
		return a.foreseeDocument(deferred[0], was)
	}
	if !value.IsWhollyKnown() {
		return unforeseeable
	}
	return compareForecast(canonical(decoded(value)), was, deferred)
}

// isNew reports whether an attribute gets a value that it cannot have had before.
func (a *analysis) isNew(origin source.Origin) bool {
	from := a.byAddress()[origin.Address]
	if from == nil || from.Address.Data || !from.Creates() || !from.After.Attr(origin.Attribute).HasUnknown() {
		return false
	}
	old := a.formerSelf(from)
	return old == nil || !derivedFromName(old, origin.Attribute)
}

func compareForecast(forecast string, was plan.Value, deferred []*plan.Change) outlook {
	old := canonical(was.Raw())
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(forecast), anything, `[^"]*`) + "$"
	switch {
	case strings.Contains(forecast+old, plan.DigestPrefix) && forecast != old:
		return unforeseeable
	case !strings.Contains(forecast, anything):
		// The state may hold a long spelling of a short name.
		if forecast == old || strings.HasSuffix(old, "/"+forecast) {
			return comesBack
		}
		return changes
	case forecast == anything:
		// Only the data source's own arguments say what is looked up.
		asked := true
		for _, read := range deferred {
			leaves(read.After.Raw(), "", func(_, text string) { asked = asked && strings.Contains(old, text) })
		}
		if !asked {
			return unforeseeable
		}
		return comesBack
	}
	if matches, _ := regexp.MatchString(pattern, old); matches {
		return comesBack
	}
	if strings.HasPrefix(old, "(") {
		// What is read may sort elsewhere in a list.
		return unforeseeable
	}
	return changes
}

// foreseeDocument compares a policy in the state with the arguments of the deferred data source that builds it.
func (a *analysis) foreseeDocument(builder *plan.Change, was plan.Value) outlook {
	text, _ := was.Scalar()
	old := parseDocument(text)
	if old == nil {
		return unforeseeable
	}
	planned, coming := stringSet{}, stringSet{}
	gaps := false
	for _, name := range builder.After.Names() {
		argument := builder.After.Attr(name)
		if argument.IsList() || a.graph.sets(builder.Address, name) {
			leaves(argument.Raw(), name, func(_, text string) { planned[text] = true })
			gaps = gaps || argument.HasUnknown()
		}
		for _, origin := range a.origins(a.foreseen(), builder.Address, name) {
			if a.isNew(origin) {
				return changes
			}
		}
	}
	if block := a.Head.Block(builder.Address); block != nil {
		source.Expressions(block.Syntax.Body, func(argument *hclsyntax.Attribute) {
			value, _ := source.Plain(evaluate(a.foreseen(), builder.Address, argument.Expr))
			if argument.Name != "depends_on" && argument.Name != "for_each" {
				leaves(decoded(value), "", func(_, text string) { coming[text] = true })
			}
		})
	}
	verdict := comesBack
	for text := range planned {
		if !strings.Contains(text, "&{") && parseDocument(text) == nil && !strings.Contains(canonical(old), canonical(text)) && text != "*" {
			return changes
		}
	}
	for text := range coming {
		// A dynamic block's condition may leave a value out, so only a gap in the plan shows that it is used.
		if gaps && !planned[text] && !strings.Contains(text, anything) && !strings.Contains(canonical(old), canonical(text)) {
			verdict = unforeseeable
		}
	}
	leaves(old, "", func(name, text string) {
		switch {
		case planned[text] || coming[text] || text == "" || name == "Version" || text == "Allow":
		case gaps:
			verdict = max(verdict, unforeseeable)
		default:
			verdict = changes
		}
	})
	return verdict
}

type stringSet map[string]bool

func stringsOf(raw any) stringSet {
	set := stringSet{}
	leaves(raw, "", func(_, text string) { set[text] = true })
	return set
}

func (s stringSet) includes(raw any) bool {
	all := true
	leaves(raw, "", func(_, text string) { all = all && s[text] })
	return all
}
