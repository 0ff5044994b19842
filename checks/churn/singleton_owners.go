package churn

import (
	"slices"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// owner is an instance that writes, after the apply, something which the cloud keeps once.
type owner struct {
	*plan.Change
	*provider.Singleton
	// key is equal for owners of the same thing of the same parent.
	key string
	// isNew is set when it takes up the thing with this change.
	isNew bool
	doubt finding.Text
}

func (o *owner) title() finding.Text {
	if o.Inline != "" {
		return finding.Textf("%s (through %s)", code(o.Address), finding.Code(o.Inline))
	}
	return finding.Textf("%s", code(o.Address))
}

// ownersIn leaves out what has no rival anywhere in the plan, which spares most plans all evaluation.
func ownersIn(in *rule.Run) []*owner {
	var owners []*owner
	rows, types := map[string][]*provider.Singleton{}, map[string]map[string]bool{}
	for _, change := range in.Plan.Changes {
		kind := change.Address.Type
		if change.Address.Data || !change.Stays() {
			continue
		}
		if _, seen := rows[kind]; !seen {
			rows[kind] = provider.SingletonsOf(kind)
		}
		for _, row := range rows[kind] {
			if row.Only != nil && !meetsAny(change.After, *row.Only) {
				continue
			}
			if types[row.What] == nil {
				types[row.What] = map[string]bool{}
			}
			types[row.What][kind], owners = true, append(owners, &owner{Change: change, Singleton: row})
		}
	}
	return slices.DeleteFunc(owners, func(o *owner) bool {
		needsOtherType := o.Inline != "" || o.Part && o.PartKey == ""
		return needsOtherType && len(types[o.What]) < 2 || o.Inline != "" && !o.setsInline(in) || !o.identify(in)
	})
}

// setsInline goes by the source, since a provider fills in an inline list that is not set from what the cloud has.
func (o *owner) setsInline(in *rule.Run) bool {
	block := in.Head.Block(o.Address)
	if block == nil {
		o.doubt = finding.Textf("That is harmless if %s covers it, which only the source shows.", finding.Code("ignore_changes"))
		config := in.Graph().Node(o.Address).Config()
		return config != nil && config.Expressions[o.Inline] != nil && len(o.After.Attr(o.Inline).Elements()) > 0
	}
	written, _ := in.Head.Sets(o.Address, o.Inline)
	if old := o.StateAddress(); written && in.Base.Block(old) != nil {
		was, sure := in.Base.Sets(old, o.Inline)
		o.isNew = !was && sure || in.Base.Block(old).Ignores(o.Inline)
	}
	return written && !block.Ignores(o.Inline)
}

// identify sets the key and isNew. It fails where the parent cannot be told.
func (o *owner) identify(in *rule.Run) bool {
	parts := []string{o.What}
	old := o.Change
	if from := in.Matches.MovedFrom(o.Change); from != nil {
		old = from
	}
	o.isNew = o.isNew || !old.InState()
	for i, path := range o.Parent {
		name, told := o.parentAt(in, path)
		if !told || i == 0 && name == "" {
			return false
		}
		if is := o.After.At(path); !is.IsUnknown() && !isSameText(path, old.Before.At(path), is) {
			o.isNew = true
		}
		parts = append(parts, name)
	}
	if o.Local {
		config := in.Graph().Node(o.Address).Config()
		if config == nil {
			return false
		}
		if in.Plan.OpenTofu && strings.Contains(config.ProviderConfigKey[strings.LastIndexByte(config.ProviderConfigKey, ':')+1:], ".") {
			o.doubt = finding.Textf("That is harmless if they use different instances of their provider, which the plan does not show.")
		}
		region, _ := o.After.Attr("region").Scalar()
		parts = append(parts, config.ProviderConfigKey, region)
	}
	o.key = strings.Join(parts, "\x00")
	return true
}

// parentAt returns a name for the parent that an attribute holds. One that is yet to be created goes by its address.
func (o *owner) parentAt(in *rule.Run, path string) (name string, told bool) {
	value := o.After.At(path)
	if name, _ = value.Scalar(); !value.IsUnknown() {
		if strings.HasPrefix(o.Address.Type, "azurerm_") {
			name = strings.ToLower(name)
		}
		return name, true
	}
	if !isConfigured(in, o.Address, path) {
		if o.Inline != "" {
			return o.Address.String(), true
		}
		return providerDefault(in, o.Address, path)
	}
	terms := rule.Shared(in, openPendingValues).first.TermsAt(o.Address, path)
	if len(terms) != 1 {
		return "", false
	}
	text, _ := source.Unmark(terms[0].Value())
	parent := pendingObject(in, text)
	if parent == nil {
		return "", false
	}
	// A bucket's id is unknown while its name, which another owner may use, is known.
	if name, _ = parent.After.At(path).Scalar(); name != "" {
		return name, true
	}
	return parent.Address.String(), true
}

// providerDefault stands for an attribute, such as project, that the provider fills in from its own settings.
func providerDefault(in *rule.Run, address addrs.Address, attribute string) (name string, told bool) {
	config := in.Graph().Node(address).Config()
	if config == nil {
		return "", false
	}
	if settings := in.Plan.Config.ProviderConfigs[config.ProviderConfigKey]; settings != nil && settings.Expressions[attribute] != nil {
		if text, ok := settings.Expressions[attribute].ConstantValue.(string); ok && !strings.Contains(text, plan.DigestPrefix) {
			return text, true
		}
	}
	return "default of " + config.ProviderConfigKey, true
}
