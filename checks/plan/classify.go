package plan

import (
	"encoding/json"
	"maps"
	"slices"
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
		p.Incomplete, p.CoverageGuessed = d.incomplete()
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
