package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// Faults returns what Terraform would refuse in a block of the module before it evaluates anything.
func (m *Module) Faults(block *source.Block) []string {
	if kind := block.Syntax.Type; kind == "moved" || kind == "removed" || kind == "terraform" {
		return nil
	}
	faults := m.bodyFaults(block, block.Syntax, nil)
	if len(block.Nested("lifecycle")) > 1 {
		faults = append(faults, "a block has two lifecycle blocks")
	}
	if block.Arguments["count"] != nil && block.Arguments["for_each"] != nil {
		faults = append(faults, "a block has both count and for_each")
	}
	if block.Syntax.Type == "module" {
		faults = append(faults, m.Child(block.Name()).callFaults(block)...)
	}
	return faults
}

// metaArguments are the arguments of a module call that are not its module's variables.
var metaArguments = []string{"source", "version", "count", "for_each", "providers", "depends_on"}

func (m *Module) callFaults(call *source.Block) (faults []string) {
	if m.Scope == nil || m.Scope.Module.Broken {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(call.Arguments)) {
		if m.Scope.Module.Variables[name] == nil && !slices.Contains(metaArguments, name) {
			faults = append(faults, "a module takes no "+name)
		}
	}
	for _, variable := range m.Scope.Module.Blocks("variable") {
		if variable.Arguments["default"] == nil && call.Arguments[variable.Name()] == nil {
			faults = append(faults, "a module call lacks "+variable.Name())
		}
	}
	if call.Repetition() != nil && len(m.Scope.Module.Blocks("provider")) > 0 {
		faults = append(faults, "a module with a provider block repeats")
	}
	return faults
}

// bodyFaults checks the references of a body, in which dynamic blocks around it have bound some names.
func (m *Module) bodyFaults(block *source.Block, holder *hclsyntax.Block, bound []string) (faults []string) {
	body := holder.Body
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if !source.HoldsReferences(holder.Type, name) {
			continue
		}
		for _, ref := range m.Scope.Root.Refs(body.Attributes[name].Expr) {
			if !slices.Contains(bound, ref.Subject.RootName()) && !m.declares(block, ref, name == "depends_on") {
				faults = append(faults, strings.Join(ref.Names(), ".")+" is used where it is not declared")
			}
		}
	}
	for _, nested := range body.Blocks {
		inside := bound
		if nested.Type == "dynamic" {
			inside = append(slices.Clip(bound), source.Iterator(nested))
		}
		faults = append(faults, m.bodyFaults(block, nested, inside)...)
	}
	return faults
}

func (m *Module) declares(block *source.Block, ref addrs.Ref, whole bool) bool {
	module := m.Scope.Module
	switch ref.Kind {
	case addrs.Variable:
		return module.Variables[ref.Name] != nil
	case addrs.Local:
		return module.Locals[ref.Name] != nil
	case addrs.Count:
		return block.Arguments["count"] != nil
	case addrs.Each:
		return block.Arguments["for_each"] != nil
	case addrs.Self, addrs.PathValue, addrs.ToolValue:
		return true
	case addrs.Module:
		_, output := ref.Selection()
		if child := m.Child(ref.Name).Scope; child != nil && output != "" && !whole && child.Call.Repetition() == nil {
			return child.Module.Outputs[output] != nil
		}
	case addrs.Data:
		// A check block has a data source of its own.
		if block.Syntax.Type == "check" {
			return true
		}
	case addrs.Resource, addrs.Ephemeral, addrs.Action:
	}
	return module.Block(ref.BlockName()) != nil
}
