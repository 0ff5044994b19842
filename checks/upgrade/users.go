package upgrade

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

// mostVariations bounds the users who differ from another in one flag or choice.
const mostVariations = 32

type inputs = map[string]cty.Value

// makeUpUsers returns the inputs of users of the base. The first sets only what is required, each later one sets more,
// and of the last nothing is known. None sets a variable that only the head has.
func makeUpUsers(base *source.Root) []inputs {
	required, filled, switchedOn, everything, anybody := inputs{}, inputs{}, inputs{}, inputs{}, inputs{}
	var variations []inputs
	oddlyNamed := inputs{}
	deciding := decidingVariables(base)
	for _, variable := range base.Top.Module.Blocks("variable") {
		name, kind, fallback := variable.Name(), typeOf(variable), source.Literal(variable.Argument("default"))
		choices := validSamples(base, variable)
		anybody[name] = cty.DynamicVal
		switch {
		case variable.Arguments["default"] == nil:
			required[name] = choices[0]
		case !deciding[name]:
		case kind == cty.Bool:
			switchedOn[name] = cty.True
		case !kind.IsPrimitiveType() && isEmpty(fallback):
			filled[name] = choices[0]
		default:
			everything[name] = choices[0]
		}
		// Keys that pass through lower or replace change only for some names.
		if odd := sample(kind, "My."+name); deciding[name] && kind != cty.Bool && validate(base, variable, odd).RawEquals(cty.True) {
			oddlyNamed[name] = odd
		}
		if deciding[name] && kind.IsPrimitiveType() {
			for _, choice := range choices {
				if usual, set := required[name]; !choice.RawEquals(fallback) && (!set || !choice.RawEquals(usual)) {
					variations = append(variations, inputs{name: choice})
				}
			}
		}
	}
	users := []inputs{required, joined(required, filled)}
	for _, variation := range variations[:min(len(variations), mostVariations)] {
		users = append(users, joined(required, filled, variation))
	}
	users = append(users, joined(required, filled, switchedOn), joined(required, filled, everything), joined(required, filled, switchedOn, everything),
		joined(required, oddlyNamed))
	return append(slices.CompactFunc(users, func(a, b inputs) bool { return maps.EqualFunc(a, b, cty.Value.RawEquals) }), anybody)
}

func joined(parts ...inputs) inputs {
	all := inputs{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// decidingVariables returns the inputs that some count or for_each depends on.
func decidingVariables(root *source.Root) map[string]bool {
	deciding := map[string]bool{}
	for scope := range root.Modules() {
		for _, block := range scope.Module.Blocks("resource", "module") {
			if repetition := block.Repetition(); repetition != nil {
				for _, step := range scope.Follow(repetition.Expr) {
					deciding[step.Name] = deciding[step.Name] || step.Kind == source.VariableStep && step.Scope == root.Top
				}
			}
		}
	}
	return deciding
}

// validSamples returns one or more values that a variable takes. Where none is found, the one value is unknown.
func validSamples(root *source.Root, variable *source.Block) []cty.Value {
	const mostChoices = 4
	kind := typeOf(variable)
	if kind == cty.Bool {
		return []cty.Value{cty.True, cty.False}
	}
	plain := sample(kind, variable.Name())
	if !validate(root, variable, plain).RawEquals(cty.False) {
		return []cty.Value{plain}
	}
	var valid []cty.Value
	for _, value := range candidates(kind, variable.Name(), constantsOf(root, variable)) {
		if len(valid) < mostChoices && validate(root, variable, value).RawEquals(cty.True) {
			valid = append(valid, value)
		}
	}
	if len(valid) == 0 {
		return []cty.Value{cty.DynamicVal}
	}
	return valid
}
