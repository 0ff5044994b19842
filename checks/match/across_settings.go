package match

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// settings are the arguments of a provider configuration that may say where it leads, by dotted path.
type settings map[string]string

// unreadable stands for a setting whose value is not known.
const unreadable = "\x00"

var (
	// locating settings lead somewhere else when they differ.
	locating = []string{
		"project", "subscription_id", "tenant_id", "owner", "organization", "base_url", "profile", "account_id", "host", "port",
		"config_path", "config_paths", "config_context", "config_context_cluster", "endpoint", "address", "url",
	}
	// Credentials are left out with the harmless settings, since a packed plan does not have them.
	beside = regexp.MustCompile(`^(alias|version|default_tags|default_labels|ignore_tags|features|skip_\w+|\w*retr\w+|resource_provider\w+)(\.|$)|` +
		`token|secret|password|_key$|certificate|session_name`)
)

func (s settings) known(name string) string {
	if s[name] == unreadable {
		return ""
	}
	return s[name]
}

func (s settings) account() string {
	if role := strings.Split(s.known("assume_role.role_arn"), ":"); len(role) > 5 {
		return role[4]
	}
	var allowed []string
	if json.Unmarshal([]byte(s.known("allowed_account_ids")), &allowed) == nil && len(allowed) == 1 {
		return allowed[0]
	}
	return cmp.Or(s.known("subscription_id"), s.known("owner"))
}

// compare leaves the region to the object, which may be a global one.
func (s settings) compare(other settings) Whereabouts {
	if slices.ContainsFunc(locating, func(name string) bool {
		return s.known(name) != "" && other.known(name) != "" && s[name] != other[name]
	}) {
		return Elsewhere
	}
	if s.known("host") != "" && s["host"] == other["host"] {
		return SamePlace
	}
	for _, one := range []settings{s, other} {
		for name, value := range one {
			if name != "region" && name != "zone" && (value == unreadable || s[name] != other[name]) {
				return Unsure
			}
		}
	}
	return SamePlace
}

// configKeys returns the plan's names for the configurations of a provider.
func (s *Side) configKeys(name string) []string {
	var keys []string
	if s.Plan.Config != nil {
		for key, config := range s.Plan.Config.ProviderConfigs {
			if config.Name == name || strings.HasSuffix(config.FullName, "/"+name) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func (s *Side) configOf(change *plan.Change) *tfjson.ConfigResource {
	if s.Matches == nil || s.Matches.instanceGraph == nil {
		return nil
	}
	return s.Matches.instanceGraph.blocks.Node(change.Address).Config()
}

func (s *Side) settingsFor(change *plan.Change) settings {
	if config := s.configOf(change); config != nil && s.Plan.Config.ProviderConfigs[config.ProviderConfigKey] != nil {
		return s.settingsOf(config.ProviderConfigKey)
	}
	alias, known := aliasOf(s.Head, change.Address)
	return s.settingsAmong(alias, known, change.Provider)
}

// formerSettings goes by the base, since the plan does not say which configuration destroys an object.
func (s *Side) formerSettings(old *plan.Change) settings {
	alias, known := aliasOf(s.Base, old.StateAddress())
	return s.settingsAmong(alias, known, old.Provider)
}

func (s *Side) settingsAmong(alias string, known bool, name string) settings {
	switch keys := s.configKeys(name); {
	case len(keys) == 1:
		return s.settingsOf(keys[0])
	case known:
		return s.settingsOf(alias)
	case len(keys) == 0:
		return s.settingsOf(name)
	default:
		return settings{"configuration": unreadable}
	}
}

// settingsOf reads a configuration, such as aws.east. The plan has its constants, and the source the rest.
func (s *Side) settingsOf(key string) settings {
	if s.settings[key] != nil {
		return s.settings[key]
	}
	found := settings{}
	// A root that has given everything away may have lost its provider block too.
	for _, root := range []*source.Root{s.Head, s.Base} {
		if block := providerBlock(root, key); block != nil {
			found.readBody(root.Top, &hclsyntax.Body{Attributes: block.Arguments, Blocks: block.Syntax.Body.Blocks}, "")
			break
		}
	}
	if s.Plan.Config != nil && s.Plan.Config.ProviderConfigs[key] != nil {
		found.readPlanned(s.Plan.Config.ProviderConfigs[key].Expressions, "")
	}
	maps.DeleteFunc(found, func(name, value string) bool { return value == "" || beside.MatchString(name) })
	if s.settings == nil {
		s.settings = map[string]settings{}
	}
	s.settings[key] = found
	return found
}

func providerBlock(root *source.Root, key string) *source.Block {
	if root == nil {
		return nil
	}
	for _, block := range root.Top.Module.Blocks("provider") {
		name := block.Name()
		if alias := block.Argument("alias"); alias != nil {
			name += "." + settingText(source.Literal(alias))
		}
		if name == key {
			return block
		}
	}
	return nil
}

func (s settings) readBody(scope *source.Scope, body *hclsyntax.Body, prefix string) {
	for name, argument := range body.Attributes {
		s[prefix+name] = settingText(scope.Eval(argument.Expr, source.Instance{}))
	}
	for _, nested := range body.Blocks {
		if nested.Type == "dynamic" {
			s[prefix+strings.Join(nested.Labels, "")] = unreadable
		} else {
			s.readBody(scope, nested.Body, prefix+nested.Type+".")
		}
	}
}

func (s settings) readPlanned(expressions map[string]*tfjson.Expression, prefix string) {
	for name, expression := range expressions {
		if expression == nil || expression.ExpressionData == nil {
			continue
		}
		for _, nested := range expression.NestedBlocks {
			s.readPlanned(nested, prefix+name+".")
		}
		if written, inSource := s[prefix+name]; len(expression.NestedBlocks) > 0 || inSource && written != unreadable {
			continue
		}
		if constant := expression.ConstantValue; len(expression.References) > 0 || constant == tfjson.UnknownConstantValue {
			s[prefix+name] = unreadable
		} else if constant != nil {
			s[prefix+name] = settingText(source.FromPlan(plan.NewValue(constant, nil, nil)))
		}
	}
}

func settingText(marked cty.Value) string {
	value, sensitive := source.Unmark(marked)
	switch {
	case sensitive || !value.IsWhollyKnown():
		return unreadable
	case value.IsNull():
		return ""
	case value.Type() == cty.String:
		return value.AsString()
	}
	encoded, _ := json.Marshal(ctyjson.SimpleJSONValue{Value: value}) // A known value without marks always encodes.
	return string(encoded)
}
