package pack

import (
	"net/url"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/plan"
)

type arguments = map[string]*tfjson.Expression

var providerSettings = place{section: inConfig, risk: hiding}

func (w walker) config(config *tfjson.Config) *tfjson.Config {
	result := &tfjson.Config{ProviderConfigs: map[string]*tfjson.ProviderConfig{}, RootModule: w.module(config.RootModule)}
	for name, given := range config.ProviderConfigs {
		settings := *given
		settings.Expressions = w.arguments(given.Expressions, providerSettings)
		result.ProviderConfigs[name] = &settings
	}
	return result
}

func (w walker) module(module *tfjson.ConfigModule) *tfjson.ConfigModule {
	top := place{section: inConfig}
	result := &tfjson.ConfigModule{
		ModuleCalls: map[string]*tfjson.ModuleCall{},
		Variables:   map[string]*tfjson.ConfigVariable{},
		Outputs:     map[string]*tfjson.ConfigOutput{},
	}
	for _, given := range module.Resources {
		resource := *given
		resource.Expressions = w.arguments(given.Expressions, place{section: inConfig, kind: given.Type})
		resource.CountExpression, resource.ForEachExpression = w.expression(given.CountExpression, top), w.expression(given.ForEachExpression, top)
		result.Resources = append(result.Resources, &resource)
	}
	for name, given := range module.ModuleCalls {
		call := *given
		call.Source, call.Module, call.Expressions = withoutCredentials(given.Source), w.module(given.Module), arguments{}
		call.CountExpression, call.ForEachExpression = w.expression(given.CountExpression, top), w.expression(given.ForEachExpression, top)
		for input, argument := range given.Expressions {
			declared := given.Module.Variables[input]
			call.Expressions[input] = w.expression(argument, named(input, constant(argument), declared != nil && declared.Sensitive))
		}
		result.ModuleCalls[name] = &call
	}
	for name, given := range module.Variables {
		fallback := w.value(plan.NewValue(given.Default, nil, nil), named(name, given.Default, given.Sensitive))
		result.Variables[name] = &tfjson.ConfigVariable{Default: fallback.Raw(), Sensitive: given.Sensitive}
	}
	for name, given := range module.Outputs {
		output := *given
		output.Expression = w.expression(given.Expression, named(name, constant(given.Expression), given.Sensitive))
		result.Outputs[name] = &output
	}
	return result
}

// named is the place of a module's input or output.
func named(name string, value any, sensitive bool) place {
	at := place{section: inConfig}
	if sensitive {
		at.risk = marked
	}
	return at.child(name, plan.NewValue(map[string]any{name: value}, nil, nil))
}

func (w walker) arguments(given arguments, at place) arguments {
	result, block := make(arguments, len(given)), asValue(given)
	for name, argument := range given {
		result[name] = w.expression(argument, at.child(name, block))
	}
	return result
}

func (w walker) expression(given *tfjson.Expression, at place) *tfjson.Expression {
	if given == nil {
		return nil
	}
	data := &tfjson.ExpressionData{ConstantValue: w.value(plan.NewValue(constant(given), nil, nil), at).Raw()}
	for _, reference := range given.References {
		// What follows the first name may be a map's key.
		if start, rest, keyed := strings.Cut(reference, `["`); keyed && w.key(rest, at) != rest {
			reference = start
		}
		data.References, data.ConstantValue = append(data.References, reference), tfjson.UnknownConstantValue
	}
	for i, block := range given.NestedBlocks {
		data.NestedBlocks = append(data.NestedBlocks, w.arguments(block, at.element(strconv.Itoa(i), plan.Value{}, asValue(block))))
	}
	return &tfjson.Expression{ExpressionData: data}
}

func constant(expression *tfjson.Expression) any {
	if len(expression.References) > 0 {
		return nil
	}
	return expression.ConstantValue
}

// asValue gives a block the outline of the object that it plans, which is enough to tell its arguments' places.
func asValue(block arguments) plan.Value {
	fields := make(map[string]any, len(block))
	for name, argument := range block {
		switch {
		case len(argument.NestedBlocks) > 0:
			fields[name] = []any{}
		case len(argument.References) > 0:
			fields[name] = ""
		default:
			fields[name] = argument.ConstantValue
		}
	}
	return plan.NewValue(fields, nil, nil)
}

// variableRisks returns the highest risk among the places that each root variable is used in. The values themselves
// do not always tell: a provider's settings are not among them, and user data is often unknown until the apply.
func variableRisks(config *tfjson.Config) map[string]risk {
	risks := moduleRisks(config.RootModule)
	for _, settings := range config.ProviderConfigs {
		if settings.ModuleAddress == "" {
			noteBlock(risks, settings.Expressions, providerSettings)
		}
	}
	return risks
}

func moduleRisks(module *tfjson.ConfigModule) map[string]risk {
	risks := map[string]risk{}
	for _, resource := range module.Resources {
		noteBlock(risks, resource.Expressions, place{kind: resource.Type})
	}
	for _, call := range module.ModuleCalls {
		inner := moduleRisks(call.Module)
		for input, argument := range call.Expressions {
			noteUses(risks, argument, max(inner[input], riskOfName(input)))
		}
	}
	for name, variable := range module.Variables {
		if variable.Sensitive {
			risks[name] = suspect
		}
	}
	return risks
}

func noteBlock(risks map[string]risk, block arguments, at place) {
	outline := asValue(block)
	for name, argument := range block {
		inner := at.child(name, outline)
		if settingsMaps[name] {
			noteUses(risks, argument, hiding)
		}
		noteUses(risks, argument, inner.risk)
		for i, nested := range argument.NestedBlocks {
			noteBlock(risks, nested, inner.element(strconv.Itoa(i), plan.Value{}, asValue(nested)))
		}
	}
}

// noteUses stops at suspect, because an expression may use a name on its way to a password.
func noteUses(risks map[string]risk, expression *tfjson.Expression, level risk) {
	for _, reference := range expression.References {
		if name, isVariable := strings.CutPrefix(reference, "var."); isVariable {
			risks[name] = max(risks[name], min(level, suspect))
		}
	}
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
