package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// Fault returns what Terraform would refuse in a block of the module before it evaluates anything, or nil.
func (m *Module) Fault(block *source.Block) error {
	if len(block.Nested("lifecycle")) > 1 {
		return fmt.Errorf("%s has two lifecycle blocks", block.RefName())
	}
	if block.Arguments["count"] != nil && block.Arguments["for_each"] != nil {
		return fmt.Errorf("%s has both count and for_each", block.RefName())
	}
	if block.Syntax.Type == "module" {
		if err := m.Child(block.Name()).callFault(block); err != nil {
			return err
		}
	}
	return m.bodyFault(block, block.Syntax.Body, nil)
}

// metaArguments are the arguments of a module call that are not its module's variables.
var metaArguments = []string{"source", "version", "count", "for_each", "providers", "depends_on"}

func (m *Module) callFault(call *source.Block) error {
	if m.Scope == nil || m.Scope.Module.Broken {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(call.Arguments)) {
		if m.Scope.Module.Variables[name] == nil && !slices.Contains(metaArguments, name) {
			return fmt.Errorf("%s takes no %s", call.RefName(), name)
		}
	}
	for _, variable := range m.Scope.Module.Blocks("variable") {
		if variable.Arguments["default"] == nil && call.Arguments[variable.Name()] == nil {
			return fmt.Errorf("%s needs %s", call.RefName(), variable.Name())
		}
	}
	if call.Repetition() != nil && len(m.Scope.Module.Blocks("provider")) > 0 {
		return fmt.Errorf("%s has a provider block, and so cannot repeat", call.RefName())
	}
	return nil
}

// bodyFault checks the references of a body, in which dynamic blocks around it have bound some names.
func (m *Module) bodyFault(block *source.Block, body *hclsyntax.Body, bound []string) error {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if !source.HoldsReferences(block, name) {
			continue
		}
		for _, ref := range m.Scope.Root.Refs(body.Attributes[name].Expr) {
			if !slices.Contains(bound, ref.Subject.RootName()) && !m.declares(block, ref, name == "depends_on") {
				return fmt.Errorf("%s is not declared where %s:%d uses it", strings.Join(ref.Names(), "."), block.File.Path, ref.Subject.SourceRange().Start.Line)
			}
		}
	}
	for _, nested := range body.Blocks {
		inside := bound
		if nested.Type == "dynamic" {
			inside = append(slices.Clip(bound), source.Iterator(nested))
		}
		if err := m.bodyFault(block, nested.Body, inside); err != nil {
			return err
		}
	}
	return nil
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
