package permissions

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// sets reports whether a resource's configuration has an argument or nested block of the name.
func (a *analysis) sets(address addrs.Address, name string) bool {
	n := a.graph.Node(address)
	if block := n.Block(); block != nil {
		return len(block.ExpressionsAt(name)) > 0
	}
	return n.Config() != nil && n.Config().Expressions[name] != nil
}

// providerOf names the provider configuration of a resource, or is empty when its block is gone.
func (a *analysis) providerOf(address addrs.Address) string {
	if config := a.graph.Node(address).Config(); config != nil {
		return config.ProviderConfigKey
	}
	return ""
}

// providerSetting returns what an attribute that the resource leaves out takes from its provider, such as the project.
func (a *analysis) providerSetting(address addrs.Address, name string) (string, bool) {
	if a.Plan.Config == nil || a.sets(address, name) {
		return "", false
	}
	config := a.Plan.Config.ProviderConfigs[a.providerOf(address)]
	if config == nil || config.Expressions[name] == nil || config.Expressions[name].ExpressionData == nil {
		return "", false
	}
	text, constant := config.Expressions[name].ConstantValue.(string)
	return text, constant
}

// hasAliases reports whether the plan configures a provider more than once.
func (a *analysis) hasAliases(provider string) bool {
	if a.Plan.Config == nil {
		return false
	}
	for _, config := range a.Plan.Config.ProviderConfigs {
		if config != nil && config.Name == provider && config.Alias != "" {
			return true
		}
	}
	return false
}

// argumentAt returns the argument at a dotted path such as metadata.0.namespace, or nil.
func argumentAt(block *source.Block, path string) *hclsyntax.Attribute {
	if block == nil {
		return nil
	}
	steps := strings.Split(path, ".")
	if len(steps) == 1 {
		return block.Arguments[path]
	}
	index, err := strconv.Atoi(steps[1])
	if nested := block.Nested(steps[0]); err == nil && len(steps) == 3 && index < len(nested) {
		return nested[index].Body.Attributes[steps[2]]
	}
	return nil
}
