package permissions

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// prediction is what an unknown value will turn out to be, compared with the state.
type prediction int

const (
	comesBack prediction = iota
	unforeseeable
	changes
)

// foresee tells whether an attribute that is wholly or partly unknown will be as it was.
func (a *analysis) foresee(change *plan.Change, attribute string) prediction {
	was, planned := change.Before.Attr(attribute), change.After.Attr(attribute)
	if !a.sets(change.Address, attribute) && planned.IsUnknown() {
		if n := a.graph.Node(change.Address); n.Block() != nil || n.Config() != nil {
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
		value, _ = source.Unmark(evaluate(a.foreseen(), change.Address, argument.Expr))
	}
	if len(deferred) == 1 && provider.IsPolicyBuilder(deferred[0].Address.Type) && (!value.IsKnown() || value.RawEquals(cty.StringVal(placeholder))) {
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
	old := a.prior(from)
	return old == nil || !derivedFromName(old, origin.Attribute)
}

func compareForecast(forecast string, was plan.Value, deferred []*plan.Change) prediction {
	old := canonical(was.Raw())
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(forecast), placeholder, `[^"]*`) + "$"
	switch {
	case strings.Contains(forecast+old, plan.DigestPrefix) && forecast != old:
		return unforeseeable
	case !strings.Contains(forecast, placeholder):
		// The state may hold a long spelling of a short name.
		if forecast == old || strings.HasSuffix(old, "/"+forecast) {
			return comesBack
		}
		return changes
	case forecast == placeholder:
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
func (a *analysis) foreseeDocument(builder *plan.Change, was plan.Value) prediction {
	text, _ := was.Scalar()
	old := parseDocument(text)
	if old == nil {
		return unforeseeable
	}
	planned, coming := stringSet{}, stringSet{}
	gaps := false
	for _, name := range builder.After.Names() {
		argument := builder.After.Attr(name)
		if argument.IsList() || a.sets(builder.Address, name) {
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
			value, _ := source.Unmark(evaluate(a.foreseen(), builder.Address, argument.Expr))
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
		if gaps && !planned[text] && !strings.Contains(text, placeholder) && !strings.Contains(canonical(old), canonical(text)) {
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
