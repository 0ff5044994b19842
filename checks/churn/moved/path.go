// Package moved works out what Terraform makes of moved blocks, and writes the fewest that put every object in its place.
//
// It is part of the steadyplan program and is no public API.
package moved

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

const modulePrefix = "module."

// Step is one instance of a module call or a resource.
type Step struct {
	// Name is as a reference spells it: module.network or aws_vpc.main.
	Name string
	Key  plan.Key
}

// Call returns the name of the module call, if the step is one.
func (s Step) Call() (string, bool) { return strings.CutPrefix(s.Name, modulePrefix) }

// In returns the block that the step names, or nil.
func (s Step) In(module *source.Module) *source.Block {
	if name, ok := s.Call(); ok {
		return module.Calls[name]
	}
	return module.Resources[s.Name]
}

// NameOf returns the Step.Name of a resource, data source or module call.
func NameOf(block *source.Block) string {
	if block.Syntax.Type == "module" {
		return modulePrefix + block.Name()
	}
	return block.Name()
}

// Path is an address in which calls and resources are alike, as they are to a moved block.
type Path []Step

// PathOf converts an address.
func PathOf(address plan.Address) Path {
	path := make(Path, 0, len(address.Module)+1)
	for _, call := range address.Module {
		path = append(path, Step{modulePrefix + call.Name, call.Key})
	}
	return append(path, Step{address.LocalName(), address.Key})
}

// Modules returns the leading module calls.
func (p Path) Modules() plan.ModulePath {
	var modules plan.ModulePath
	for _, step := range p {
		if name, ok := step.Call(); ok {
			modules = append(modules, plan.Call{Name: name, Key: step.Key})
		}
	}
	return modules
}

// Address converts the path of a resource instance.
func (p Path) Address() plan.Address {
	name, data := strings.CutPrefix(p.Last().Name, "data.")
	kind, name, _ := strings.Cut(name, ".")
	return plan.Address{Module: p.Modules(), Data: data, Type: kind, Name: name, Key: p.Last().Key}
}

// Last returns the innermost step.
func (p Path) Last() Step { return p[len(p)-1] }

// WithKey returns a copy that ends in another key.
func (p Path) WithKey(key plan.Key) Path {
	p = slices.Clone(p)
	p[len(p)-1].Key = key
	return p
}

// Static spells the path without its keys.
func (p Path) Static() string {
	names := make([]string, len(p))
	for i, step := range p {
		names[i] = step.Name
	}
	return strings.Join(names, ".")
}

func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(step.Name)
		b.WriteString(step.Key.String())
	}
	return b.String()
}

// Blocks returns the block of each step, as far as the source goes.
func (p Path) Blocks(root *source.Root) []*source.Block {
	if root == nil {
		return nil
	}
	var blocks []*source.Block
	for scope := root.Top; scope != nil && len(blocks) < len(p); {
		step := p[len(blocks)]
		block := step.In(scope.Module)
		if block == nil {
			break
		}
		blocks = append(blocks, block)
		name, _ := step.Call()
		scope = scope.Child(name, step.Key)
	}
	return blocks
}

// Parse reads the address in a moved, import or removed block. It returns nil for anything but constant keys.
func Parse(expr hclsyntax.Expression) Path {
	if expr == nil {
		return nil
	}
	traversal, problems := hcl.AbsTraversalForExpr(expr)
	if text := source.Literal(expr); text.Type() == cty.String && !text.IsNull() {
		// JSON syntax has addresses as strings.
		traversal, problems = hclsyntax.ParseTraversalAbs([]byte(text.AsString()), "", hcl.InitialPos)
	}
	if problems.HasErrors() {
		return nil
	}
	var path Path
	var names []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		case hcl.TraverseIndex:
			if len(path) == 0 || len(names) > 0 {
				return nil
			}
			path[len(path)-1].Key = KeyOf(step.Key)
		}
		if len(names) == 2 && names[0] != "data" || len(names) == 3 {
			path, names = append(path, Step{Name: strings.Join(names, ".")}), nil
		}
	}
	if len(names) > 0 {
		return nil
	}
	return path
}

// KeyOf converts the constant in an index.
func KeyOf(value cty.Value) plan.Key {
	switch value.Type() {
	case cty.String:
		return plan.NameKey(value.AsString())
	case cty.Number:
		index, _ := value.AsBigFloat().Int64()
		return plan.IndexKey(int(index))
	default:
		return plan.Key{}
	}
}
