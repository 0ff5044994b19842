package match

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// location is where an object lives. A part that is not known is empty.
type location struct{ account, region string }

type accountQuestion struct {
	from, to *block
	where    location
}

// sameAccount reports whether the new object's provider reaches the place where the old object lives.
// It matters where the values do not show it: a bucket's project may be unknown, and a namespace names no cluster.
func (m *matcher) sameAccount(old, n *node) bool {
	if old == n || m.plan.Config == nil {
		return true
	}
	question := accountQuestion{old.block, n.block, locationOf(old, n)}
	answer, known := m.accounts[question]
	if !known {
		answer = m.reaches(old, n, question.where)
		m.accounts[question] = answer
	}
	return answer
}

// locationOf reads the old object's place, as far as comparing the two objects' values will not.
func locationOf(old, n *node) location {
	var where location
	text := func(attribute string) string {
		value, _ := old.Before.Attr(attribute).Raw().(string)
		if isDigest(value) {
			return ""
		}
		return value
	}
	if arn := text("arn"); strings.Count(arn, ":") >= 5 {
		parts := strings.SplitN(arn, ":", 6)
		where = location{account: parts[4], region: parts[3]}
	} else if rest, ok := strings.CutPrefix(text("id"), "/subscriptions/"); ok {
		where.account, _, _ = strings.Cut(rest, "/")
	} else if owner, _, ok := strings.Cut(text("full_name"), "/"); ok && n.Provider == "github" {
		where.account = owner
	} else if n.After.Attr("project").IsUnknown() {
		where.account = text("project")
	}
	if region := n.After.Attr("region"); region.IsUnknown() {
		where.region = cmp.Or(text("region"), where.region)
	} else if !region.IsNull() {
		where.region = ""
	}
	return where
}

func (m *matcher) reaches(old, n *node, was location) bool {
	b := m.blockOf(n)
	if b.config == nil {
		return true
	}
	config := m.plan.Config.ProviderConfigs[b.config.ProviderConfigKey]
	is := m.configuredLocation(config)
	if m.isLinked(n, "project") {
		is.account = ""
	}
	before, known := aliasOf(m.base, old.StateAddress())
	after, _ := aliasOf(m.head, n.Address)
	sameConfig := old.block == n.block || known && before == after
	// Objects that both leave the region to one configuration are in one region, whatever default it falls back on.
	written := m.base.Block(old.StateAddress())
	if m.isLinked(n, "region") || (sameConfig || len(m.configsOf(n.Provider)) == 1) &&
		(written == nil || written.Argument("region") == nil) {
		is.region = ""
	}
	differ := func(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }
	switch {
	case differ(was.account, is.account), differ(was.region, is.region):
		return false
	case sameConfig, was.account != "" && is.account != "", m.reachOneAccount(n.Provider):
		return true
	default:
		// Google's objects name their project or their parent.
		return strings.HasPrefix(n.Provider, "google") && was.account == ""
	}
}

func (m *matcher) configsOf(provider string) []*tfjson.ProviderConfig {
	return slices.DeleteFunc(slices.Collect(maps.Values(m.plan.Config.ProviderConfigs)), func(config *tfjson.ProviderConfig) bool {
		return config == nil || config.Name != provider && !strings.HasSuffix(config.FullName, "/"+provider)
	})
}

func (m *matcher) configuredLocation(config *tfjson.ProviderConfig) location {
	if config == nil {
		return location{}
	}
	setting := func(name string) string { return m.constant(config.Expressions[name], config.ModuleAddress == "") }
	where := location{account: cmp.Or(setting("project"), setting("subscription_id"), setting("owner")), region: setting("region")}
	if role := config.Expressions["assume_role"]; role != nil && role.ExpressionData != nil && len(role.NestedBlocks) > 0 {
		if parts := strings.Split(m.constant(role.NestedBlocks[len(role.NestedBlocks)-1]["role_arn"], false), ":"); len(parts) > 5 {
			where.account = parts[4]
		}
	}
	return where
}

// constant returns a setting's text, or "". A lone root variable is taken for its value only where the source confirms that.
func (m *matcher) constant(expression *tfjson.Expression, inRoot bool) string {
	if expression == nil || expression.ExpressionData == nil {
		return ""
	}
	text, _ := expression.ConstantValue.(string)
	if inRoot && len(expression.References) == 1 && m.head != nil {
		if name, ok := strings.CutPrefix(expression.References[0], "var."); ok && m.isProviderSetting(name) {
			text, _ = m.plan.Variables[name].Scalar()
		}
	}
	if isDigest(text) {
		return ""
	}
	return text
}

// isProviderSetting reports whether the root's provider blocks use a variable only as it is, and never within a template.
func (m *matcher) isProviderSetting(variable string) bool {
	for _, written := range m.head.Top.Module.Blocks("provider") {
		for _, argument := range written.Arguments {
			_, plain := argument.Expr.(*hclsyntax.ScopeTraversalExpr)
			if !plain && slices.ContainsFunc(argument.Expr.Variables(), func(reference hcl.Traversal) bool {
				return slices.Equal(source.Names(reference), []string{"var", variable})
			}) {
				return false
			}
		}
	}
	return true
}

// reachOneAccount reports whether all configurations of a provider differ at most in what the values would show.
// The old object's configuration is among them, since Terraform needs it to destroy the object.
func (m *matcher) reachOneAccount(name string) bool {
	accounts := map[string]bool{}
	for _, config := range m.configsOf(name) {
		settings := map[string]any{}
		for setting, expression := range config.Expressions {
			harmless := []string{"alias", "region", "zone", "default_tags", "default_labels", "ignore_tags", "features"}
			if !slices.Contains(harmless, setting) {
				settings[setting] = describe(expression)
			}
		}
		encoded, _ := json.Marshal(settings) // They were decoded from JSON.
		accounts[string(encoded)] = true
	}
	return len(accounts) < 2
}

func describe(expression *tfjson.Expression) any {
	if expression == nil || expression.ExpressionData == nil {
		return nil
	}
	parts := []any{expression.References}
	if len(expression.References) == 0 {
		parts = append(parts, expression.ConstantValue)
	}
	for _, nested := range expression.NestedBlocks {
		for _, name := range slices.Sorted(maps.Keys(nested)) {
			parts = append(parts, name, describe(nested[name]))
		}
	}
	return parts
}

// aliasOf returns the root's name for a resource's provider configuration, such as aws.east.
func aliasOf(root *source.Root, address addrs.Address) (alias string, known bool) {
	if root.Nearest(address) == nil {
		return "", false
	}
	name := func(expr hcl.Expression) string {
		reference, _ := hcl.AbsTraversalForExpr(expr)
		if len(reference) == 0 {
			return ""
		}
		return strings.Join(source.Names(reference), ".")
	}
	alias, _, _ = strings.Cut(address.Type, "_")
	if own := root.Block(address); own != nil && own.Argument("provider") != nil {
		alias = name(own.Argument("provider"))
	}
	for depth := len(address.Module) - 1; depth >= 0; depth-- {
		scope := root.Scope(address.Module[:depth])
		if scope == nil || scope.Module.Calls[address.Module[depth].Name] == nil {
			continue
		}
		if passed := scope.Module.Calls[address.Module[depth].Name].Argument("providers"); passed != nil {
			pairs, _ := hcl.ExprMap(passed)
			if at := slices.IndexFunc(pairs, func(pair hcl.KeyValuePair) bool { return name(pair.Key) == alias }); at >= 0 {
				alias = name(pairs[at].Value)
			}
		}
	}
	return alias, true
}
