package plan

import (
	tfjson "github.com/hashicorp/terraform-json"
)

// config does not use terraform-json's own decoding, which parses each expression several times over,
// rounds large numbers and drops single nested blocks. It leaves out descriptions and provisioners.
func (d *decoder) config() *tfjson.Config {
	config := &tfjson.Config{RootModule: &tfjson.ConfigModule{}}
	for name := range d.members() {
		switch string(name) {
		case "provider_config":
			config.ProviderConfigs = mapOf(d, d.providerConfig)
		case "root_module":
			config.RootModule = d.configModule()
		default:
			d.skip()
		}
	}
	return config
}

func mapOf[T any](d *decoder, read func() T) map[string]T {
	result := map[string]T{}
	d.weigh(1)
	for name := range d.members() {
		d.weigh(1)
		key := d.intern(name)
		result[key] = read()
	}
	return result
}

func (d *decoder) words() (words []string) {
	for range d.elements() {
		words = append(words, d.word())
	}
	return words
}

func (d *decoder) providerConfig() *tfjson.ProviderConfig {
	provider := &tfjson.ProviderConfig{}
	for name := range d.members() {
		switch string(name) {
		case "name":
			provider.Name = d.word()
		case "full_name":
			provider.FullName = d.word()
			d.provider(provider.FullName)
		case "alias":
			provider.Alias = d.word()
		case "version_constraint":
			provider.VersionConstraint = d.word()
		case "module_address":
			provider.ModuleAddress = d.word()
		case "expressions":
			provider.Expressions = mapOf(d, d.expression)
		default:
			d.skip()
		}
	}
	return provider
}

func (d *decoder) configModule() *tfjson.ConfigModule {
	module := &tfjson.ConfigModule{}
	for name := range d.members() {
		switch string(name) {
		case "resources":
			for range d.elements() {
				module.Resources = append(module.Resources, d.configResource())
			}
		case "module_calls":
			module.ModuleCalls = mapOf(d, d.moduleCall)
		case "variables":
			module.Variables = mapOf(d, d.configVariable)
		case "outputs":
			module.Outputs = mapOf(d, d.configOutput)
		default:
			d.skip()
		}
	}
	return module
}

func (d *decoder) configResource() *tfjson.ConfigResource {
	d.weigh(heavyPart)
	resource := &tfjson.ConfigResource{}
	for name := range d.members() {
		switch string(name) {
		case "address":
			resource.Address = d.word()
		case "mode":
			resource.Mode = tfjson.ResourceMode(d.word())
		case "type":
			resource.Type = d.word()
		case "name":
			resource.Name = d.word()
		case "provider_config_key":
			resource.ProviderConfigKey = d.word()
		case "expressions":
			resource.Expressions = mapOf(d, d.expression)
		case "count_expression":
			resource.CountExpression = d.expression()
		case "for_each_expression":
			resource.ForEachExpression = d.expression()
		case "depends_on":
			resource.DependsOn = d.words()
		default:
			d.skip()
		}
	}
	if resource.Address == "" {
		d.fail(errMalformed)
	}
	return resource
}

func (d *decoder) moduleCall() *tfjson.ModuleCall {
	call := &tfjson.ModuleCall{Module: &tfjson.ConfigModule{}}
	for name := range d.members() {
		switch string(name) {
		case "source":
			call.Source = d.word()
		case "version_constraint":
			call.VersionConstraint = d.word()
		case "module":
			call.Module = d.configModule()
		case "expressions":
			call.Expressions = mapOf(d, d.expression)
		case "count_expression":
			call.CountExpression = d.expression()
		case "for_each_expression":
			call.ForEachExpression = d.expression()
		case "depends_on":
			call.DependsOn = d.words()
		default:
			d.skip()
		}
	}
	return call
}

func (d *decoder) configVariable() *tfjson.ConfigVariable {
	variable := &tfjson.ConfigVariable{}
	for name := range d.members() {
		switch string(name) {
		case "default":
			variable.Default = d.value(d.raw())
		case "sensitive":
			variable.Sensitive = d.flag()
		default:
			d.skip()
		}
	}
	return variable
}

func (d *decoder) configOutput() *tfjson.ConfigOutput {
	output := &tfjson.ConfigOutput{Expression: &tfjson.Expression{ExpressionData: &tfjson.ExpressionData{}}}
	for name := range d.members() {
		switch string(name) {
		case "expression":
			output.Expression = d.expression()
		case "sensitive":
			output.Sensitive = d.flag()
		case "depends_on":
			output.DependsOn = d.words()
		default:
			d.skip()
		}
	}
	return output
}

// expression reads an argument or a nested block. Neither the result nor its ExpressionData is ever nil.
func (d *decoder) expression() *tfjson.Expression {
	d.weigh(heavyPart)
	data := &tfjson.ExpressionData{}
	switch d.peek() {
	case '[':
		for range d.elements() {
			if d.peek() == '{' {
				data.NestedBlocks = append(data.NestedBlocks, mapOf(d, d.expression))
			} else {
				d.skip()
			}
		}
	case '{':
		for name := range d.members() {
			switch key := d.intern(name); {
			case key == "constant_value":
				data.ConstantValue = d.value(d.raw())
			case key == "references" && d.peek() == '[':
				data.References = d.references()
			default: // A single block, such as timeouts.
				if data.NestedBlocks == nil {
					data.NestedBlocks = []map[string]*tfjson.Expression{{}}
				}
				data.NestedBlocks[0][key] = d.expression()
			}
		}
	default:
		d.skip()
	}
	if len(data.References) > 0 {
		data.ConstantValue = tfjson.UnknownConstantValue
	}
	return &tfjson.Expression{ExpressionData: data}
}

// references passes over the blocks of a resource that has some named "references".
func (d *decoder) references() (references []string) {
	for range d.elements() {
		if d.peek() == '"' {
			references = append(references, d.word())
		} else {
			d.skip()
		}
	}
	return references
}
