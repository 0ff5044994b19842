package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// finish works out what the JSON does not state.
func (d *decoder) finish() {
	p := d.plan
	if p.Packed {
		return
	}
	// Terraform has written applyable since 1.8, and OpenTofu never has.
	p.OpenTofu = p.OpenTofu || p.Version != "" && p.AtLeast(1, 8) && !d.sections["applyable"] && d.sections["errored"] && d.complete == nil
	if p.Config != nil {
		for name, declared := range p.Config.RootModule.Variables {
			if variable, given := p.Variables[name]; given && declared.Sensitive {
				variable.sensitive = true
				p.Variables[name] = variable
			}
		}
	}
	p.HoldsSecrets = p.holdsMarked()
	if !p.Failed {
		p.Incomplete = d.incomplete()
	}
}

func (p *Plan) holdsMarked() bool {
	return len(p.MarkedElsewhere) > 0 ||
		slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Before.holdsMarked() || c.After.holdsMarked() }) ||
		slices.ContainsFunc(p.DataSources, func(s DataSource) bool { return s.Value.holdsMarked() }) ||
		slices.ContainsFunc(slices.Collect(maps.Values(p.Variables)), Value.holdsMarked)
}

func (v Value) holdsMarked() bool { return holdsMarked(v.raw, v.sensitive) }

func holdsMarked(raw, mask any) bool {
	if mask == nil || mask == false {
		return false
	}
	switch raw := raw.(type) {
	case map[string]any:
		for name, inner := range raw {
			if holdsMarked(inner, maskAttr(mask, name)) {
				return true
			}
		}
	case []any:
		for i, inner := range raw {
			if holdsMarked(inner, maskIndex(mask, i)) {
				return true
			}
		}
	case string:
		return mask == true && raw != ""
	case json.Number:
		return mask == true
	}
	return false
}

// incomplete says why the plan does not cover its root. A whole plan lists every object, if only as a no-op.
func (d *decoder) incomplete() string {
	var managed, existing int
	for _, change := range d.plan.Changes {
		if !change.Address.Data {
			managed++
			if !change.Actions.Create() {
				existing++
			}
		}
	}
	switch {
	case d.deferred:
		return "deferred"
	case d.complete != nil && !*d.complete:
		return "targeted"
	case managed == 0 && (d.stored > 0 || d.omitsBlock()):
		return "refresh-only"
	case d.complete == nil && (existing < d.stored || d.omitsBlock()):
		return "targeted"
	default:
		return ""
	}
}

// omitsBlock reports whether a resource that must have an instance has none in the plan.
func (d *decoder) omitsBlock() bool {
	p := d.plan
	if p.Config == nil || p.OpenTofu && p.AtLeast(1, 11) { // There, enabled = false leaves no trace in the JSON.
		return false
	}
	planned := map[string]bool{}
	for _, change := range p.Changes {
		planned[change.Address.Block().String()] = true
	}
	var omits func(module *tfjson.ConfigModule, prefix string) bool
	omits = func(module *tfjson.ConfigModule, prefix string) bool {
		for name, call := range module.ModuleCalls {
			if call.CountExpression == nil && call.ForEachExpression == nil && omits(call.Module, prefix+"module."+name+".") {
				return true
			}
		}
		return slices.ContainsFunc(module.Resources, func(r *tfjson.ConfigResource) bool {
			single := r.CountExpression == nil && r.ForEachExpression == nil
			return single && r.Mode == tfjson.ManagedResourceMode && !planned[prefix+strings.TrimPrefix(r.Address, prefix)]
		})
	}
	return omits(p.Config.RootModule, "")
}
