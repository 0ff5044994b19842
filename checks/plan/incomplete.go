package plan

import (
	"slices"
	"strings"

	"steadyplan/checks/addrs"

	tfjson "github.com/hashicorp/terraform-json"
)

// incomplete says why the plan does not cover its root. The JSON names no mode, and only Terraform 1.8 and later
// admit to targeting, but a whole plan lists every object, if only as a no-op.
func (d *decoder) incomplete() (why string, guessed bool) {
	p := d.plan
	var managed, existing, unexplained int
	for _, change := range p.Changes {
		if change.Address.Data {
			continue
		}
		if managed++; !change.Actions.Create() {
			existing++
		}
		if change.Actions.Delete() && change.Reason == "" && change.Deposed == "" {
			unexplained++
		}
	}
	switch {
	case d.deferred:
		return "deferred", false
	case d.complete != nil && !*d.complete:
		return "targeted", false
	case managed == 0 && d.stored > 0:
		return "refresh-only", false
	case d.complete == nil && existing < d.stored:
		return "targeted", false
	case managed > 0 && unexplained == managed && p.destroysDeclared():
		return "destroy", false
	case managed > 0 && d.complete != nil:
		return "", false
	case len(p.BlocksLeftOut()) == 0:
		return "", true
	case managed == 0:
		return "refresh-only", true
	default:
		return "targeted", true
	}
}

// BlocksLeftOut returns the resources that have no instance in the plan, though its configuration seems to give them one.
func (p *Plan) BlocksLeftOut() []addrs.Address {
	if p.OpenTofu && p.AtLeast(1, 11) { // There, enabled = false leaves no trace in the JSON.
		return nil
	}
	var blocks []addrs.Address
	planned := p.plannedBlocks()
	for block, single := range p.declaredBlocks() {
		if single && !planned[block] {
			address, _ := addrs.ParseAddress(block) // One that cannot be parsed is left out all the same.
			blocks = append(blocks, address)
		}
	}
	return blocks
}

// destroysDeclared is for a plan that only deletes. From 1.2, an ordinary plan gives a reason for each deletion.
func (p *Plan) destroysDeclared() bool {
	declared := p.declaredBlocks()
	for block := range p.plannedBlocks() {
		if single, isDeclared := declared[block]; single || isDeclared && p.AtLeast(1, 2) {
			return true
		}
	}
	return false
}

func (p *Plan) plannedBlocks() map[string]bool {
	planned := map[string]bool{}
	for _, change := range p.Changes {
		planned[change.Address.Block().String()] = true
	}
	return planned
}

// declaredBlocks tells for each resource block whether it has exactly one instance.
func (p *Plan) declaredBlocks() map[string]bool {
	blocks := map[string]bool{}
	var add func(module *tfjson.ConfigModule, prefix string, single bool)
	add = func(module *tfjson.ConfigModule, prefix string, single bool) {
		for name, call := range module.ModuleCalls {
			add(call.Module, prefix+"module."+name+".", single && !repeats(call.CountExpression, call.ForEachExpression, call.Expressions))
		}
		for _, r := range module.Resources {
			if r.Mode == tfjson.ManagedResourceMode {
				blocks[prefix+strings.TrimPrefix(r.Address, prefix)] = single && !repeats(r.CountExpression, r.ForEachExpression, r.Expressions)
			}
		}
	}
	if p.Config != nil {
		add(p.Config.RootModule, "", true)
	}
	return blocks
}

// repeats looks at the arguments too, because the JSON leaves out a for_each such as toset([]).
func repeats(count, forEach *tfjson.Expression, arguments map[string]*tfjson.Expression) bool {
	for _, argument := range arguments {
		if slices.ContainsFunc(argument.References, func(to string) bool { return strings.HasPrefix(to, "each.") || to == "count.index" }) ||
			slices.ContainsFunc(argument.NestedBlocks, func(block map[string]*tfjson.Expression) bool { return repeats(nil, nil, block) }) {
			return true
		}
	}
	return count != nil || forEach != nil
}
