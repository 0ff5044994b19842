package churn

import (
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// deferral is why a data source waits for the apply.
type deferral struct {
	why   finding.Text
	where finding.Location
	// dependsOn is set when a depends_on is the reason, and not a reference.
	dependsOn bool
}

func (t *trace) deferralOf(read *plan.Change) deferral {
	block := read.Address.Block().String()
	if _, known := t.deferrals[block]; !known {
		t.deferrals[block] = t.findDeferral(read.Address)
	}
	return t.deferrals[block]
}

// findDeferral looks for a depends_on that names pending changes, on the calls that lead to a data source and then on its block.
func (t *trace) findDeferral(address addrs.Address) deferral {
	fallback := deferral{why: finding.Textf("It refers to something that the plan changes")}
	if t.in.Plan.Config == nil {
		return fallback
	}
	module := t.in.Plan.Config.RootModule
	for depth, step := range address.Module {
		if module == nil || module.ModuleCalls[step.Name] == nil {
			return fallback
		}
		call, within := module.ModuleCalls[step.Name], address.Module[:depth]
		var written *source.Block
		if scope := t.in.Head.Scope(within); scope != nil {
			written = scope.Module.Calls[step.Name]
		}
		if found, ok := t.waitsFor(within, call.DependsOn, address.Module[:depth+1].WithoutKeys().String(), written); ok {
			return found
		}
		module = call.Module
	}
	for i := 0; module != nil && i < len(module.Resources); i++ {
		if resource := module.Resources[i]; resource.Address == address.LocalName() {
			if found, ok := t.waitsFor(address.Module, resource.DependsOn, address.Block().String(), t.in.Head.Block(address)); ok {
				return found
			}
		}
	}
	return fallback
}

func (t *trace) waitsFor(within addrs.ModulePath, dependsOn []string, holder string, written *source.Block) (deferral, bool) {
	prefix := ""
	if len(within) > 0 {
		prefix = within.String() + "."
	}
	changing := slices.DeleteFunc(slices.Clone(dependsOn), func(name string) bool { return len(t.pendingAt(prefix+name)) == 0 })
	found := deferral{dependsOn: true, why: finding.Textf("The %s of %s names %s, which the plan changes",
		finding.Code("depends_on"), finding.Code(holder), finding.Names(changing, 3))}
	if written != nil && !written.File.ReadOnly && written.Arguments["depends_on"] != nil {
		found.where = rule.At(written.Arguments["depends_on"].SrcRange)
	}
	return found, len(changing) > 0
}
