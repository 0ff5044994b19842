package pack

import (
	"net/url"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/plan"
)

type arguments = map[string]*tfjson.Expression

func (w walker) config(config *tfjson.Config) *tfjson.Config {
	result := &tfjson.Config{ProviderConfigs: map[string]*tfjson.ProviderConfig{}, RootModule: w.module(config.RootModule)}
	for name, given := range config.ProviderConfigs {
		settings := *given
		settings.Expressions = w.arguments(given.Expressions, w.places.settings)
		result.ProviderConfigs[name] = &settings
	}
	return result
}

func (w walker) module(module *tfjson.ConfigModule) *tfjson.ConfigModule {
	top := w.places.free
	result := &tfjson.ConfigModule{
		ModuleCalls: map[string]*tfjson.ModuleCall{},
		Variables:   map[string]*tfjson.ConfigVariable{},
		Outputs:     map[string]*tfjson.ConfigOutput{},
	}
	for _, given := range module.Resources {
		resource := *given
		resource.Expressions = w.arguments(given.Expressions, top)
		resource.CountExpression, resource.ForEachExpression = w.expression(given.CountExpression, top, false), w.expression(given.ForEachExpression, top, false)
		result.Resources = append(result.Resources, &resource)
	}
	for name, given := range module.ModuleCalls {
		call := *given
		call.Source, call.Module, call.Expressions = withoutCredentials(given.Source), w.module(given.Module), arguments{}
		call.CountExpression, call.ForEachExpression = w.expression(given.CountExpression, top, false), w.expression(given.ForEachExpression, top, false)
		for input, argument := range given.Expressions {
			declared := given.Module.Variables[input]
			call.Expressions[input] = w.expression(argument, top.child(input), declared != nil && declared.Sensitive)
		}
		result.ModuleCalls[name] = &call
	}
	for name, given := range module.Variables {
		fallback := w.value(plan.NewValue(given.Default, nil, given.Sensitive), top.child(name))
		result.Variables[name] = &tfjson.ConfigVariable{Default: fallback.Raw(), Sensitive: given.Sensitive}
	}
	for name, given := range module.Outputs {
		output := *given
		output.Expression = w.expression(given.Expression, top.child(name), given.Sensitive)
		result.Outputs[name] = &output
	}
	return result
}

func (w walker) arguments(given arguments, at *place) arguments {
	result := make(arguments, len(given))
	for name, argument := range given {
		result[name] = w.expression(argument, at.child(name), false)
	}
	return result
}

func (w walker) expression(given *tfjson.Expression, at *place, marked bool) *tfjson.Expression {
	if given == nil {
		return nil
	}
	data := &tfjson.ExpressionData{ConstantValue: tfjson.UnknownConstantValue}
	if len(given.References) == 0 {
		data.ConstantValue = w.value(plan.NewValue(given.ConstantValue, nil, marked), at).Raw()
	}
	for _, reference := range given.References {
		data.References = append(data.References, w.reference(reference))
	}
	for _, block := range given.NestedBlocks {
		data.NestedBlocks = append(data.NestedBlocks, w.arguments(block, at.element()))
	}
	return &tfjson.Expression{ExpressionData: data}
}

// reference ends a reference before the first key that is hidden.
func (w walker) reference(reference string) string {
	pieces := strings.Split(reference, `["`)
	for i := 1; i < len(pieces); i++ {
		if key := pieces[i][:max(0, strings.LastIndex(pieces[i], `"]`))]; key == "" || w.key(key, false) != key {
			return strings.Join(pieces[:i], `["`)
		}
	}
	return reference
}

// withoutCredentials drops the user and all parameters but ref from a module's source.
func withoutCredentials(source string) string {
	source, query, _ := strings.Cut(source, "?")
	if scheme, rest, isURL := strings.Cut(source, "://"); isURL && !strings.HasPrefix(rest, "git@") {
		source = scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]
	}
	if parameters, _ := url.ParseQuery(query); parameters.Has("ref") {
		return source + "?ref=" + parameters.Get("ref")
	}
	return source
}
