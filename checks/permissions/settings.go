package permissions

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// block returns a resource's block, or nil if its source is not in the repository.
func (n node) block() *source.Block {
	if n.module.scope == nil {
		return nil
	}
	return n.module.scope.Module.Resources[n.name]
}

func (n node) config() *tfjson.ConfigResource { return n.module.configured()[n.name] }

// sets reports whether a resource's configuration has an argument or nested block of the name.
func (g *graph) sets(address addrs.Address, name string) bool {
	n := g.node(address)
	if block := n.block(); block != nil {
		return len(expressionsOf(block, name)) > 0
	}
	return n.config() != nil && n.config().Expressions[name] != nil
}

// ignores reports whether ignore_changes covers a top-level attribute.
func (g *graph) ignores(address addrs.Address, name string) bool {
	setting := lifecycleSetting(g.node(address).block(), "ignore_changes")
	if setting == nil {
		return false
	}
	return slices.ContainsFunc(setting.Expr.Variables(), func(ignored hcl.Traversal) bool {
		return ignored.RootName() == name || ignored.RootName() == "all"
	})
}

// providerOf names the provider configuration of a resource, or is empty when its block is gone.
func (g *graph) providerOf(address addrs.Address) string {
	if config := g.node(address).config(); config != nil {
		return config.ProviderConfigKey
	}
	return ""
}

// providerSetting returns what an attribute that the resource leaves out takes from its provider, such as the project.
func (g *graph) providerSetting(address addrs.Address, name string) (string, bool) {
	if g.plan.Config == nil || g.sets(address, name) {
		return "", false
	}
	config := g.plan.Config.ProviderConfigs[g.providerOf(address)]
	if config == nil || config.Expressions[name] == nil || config.Expressions[name].ExpressionData == nil {
		return "", false
	}
	text, constant := config.Expressions[name].ConstantValue.(string)
	return text, constant
}

// hasAliases reports whether the plan configures a provider more than once.
func (g *graph) hasAliases(provider string) bool {
	if g.plan.Config == nil {
		return false
	}
	for _, config := range g.plan.Config.ProviderConfigs {
		if config != nil && config.Name == provider && config.Alias != "" {
			return true
		}
	}
	return false
}

// createsFirst reports whether a resource has create_before_destroy, of its own or from something that waits for it.
func (g *graph) createsFirst(n node) bool {
	return slices.ContainsFunc(g.early(), func(early node) bool {
		waits, _ := g.waitsFor(early, n)
		return waits || early == n
	})
}

func (g *graph) findEarly() []node {
	var early []node
	for queue := []node{{g.root, moduleEnd}}; len(queue) > 0; queue = queue[1:] {
		if queue[0].name == moduleEnd {
			queue = append(queue, queue[0].module.members()...)
		} else if isSet(queue[0].block(), "create_before_destroy") {
			early = append(early, queue[0])
		}
	}
	return early
}

func lifecycleSetting(block *source.Block, name string) *hclsyntax.Attribute {
	if block == nil {
		return nil
	}
	for _, lifecycle := range block.Nested("lifecycle") {
		if setting := lifecycle.Body.Attributes[name]; setting != nil {
			return setting
		}
	}
	return nil
}

// isSet reports whether a lifecycle flag is anything but false.
func isSet(block *source.Block, flag string) bool {
	setting := lifecycleSetting(block, flag)
	return setting != nil && (source.IsTrue(setting.Expr) || !source.Literal(setting.Expr).IsKnown())
}

// expressionsOf returns an argument's expression, or all those in the nested blocks of that name, dynamic ones too.
func expressionsOf(block *source.Block, name string) []hclsyntax.Expression {
	if argument := block.Argument(name); argument != nil {
		return []hclsyntax.Expression{argument}
	}
	var found []hclsyntax.Expression
	for _, nested := range block.Syntax.Body.Blocks {
		if nested.Type == name || nested.Type == "dynamic" && slices.Equal(nested.Labels, []string{name}) {
			source.Expressions(nested.Body, func(attribute *hclsyntax.Attribute) { found = append(found, attribute.Expr) })
		}
	}
	return found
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
