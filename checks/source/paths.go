package source

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
)

// Block returns the resource, data source or module call that has the addrs.Step name, or nil.
func (m *Module) Block(name string) *Block {
	if call, ok := (addrs.Step{Name: name}).Call(); ok {
		return m.Calls[call]
	}
	return m.Resources[name]
}

// RefName is how a reference spells a resource, data source or module call, and so its addrs.Step name.
func (b *Block) RefName() string {
	if b.Syntax.Type == "module" {
		return "module." + b.Name()
	}
	return b.Name()
}

// Blocks returns the block of each step of a path, as far as the source goes.
func (r *Root) Blocks(path addrs.Path) []*Block {
	if r == nil {
		return nil
	}
	var blocks []*Block
	for scope := r.Top; scope != nil && len(blocks) < len(path); {
		step := path[len(blocks)]
		block := scope.Module.Block(step.Name)
		if block == nil {
			break
		}
		blocks = append(blocks, block)
		name, isCall := step.Call()
		if !isCall {
			break
		}
		scope = scope.Child(name, step.Key)
	}
	return blocks
}

// ParsePath reads the address in a moved, import or removed block. It returns nil for anything but constant keys.
func ParsePath(expr hclsyntax.Expression) addrs.Path {
	if expr == nil {
		return nil
	}
	traversal, problems := hcl.AbsTraversalForExpr(expr)
	if problems.HasErrors() {
		// JSON syntax has addresses as strings.
		traversal, problems = hclsyntax.ParseTraversalAbs([]byte(textOf(Literal(expr))), "", hcl.InitialPos)
	}
	if problems.HasErrors() {
		return nil
	}
	return addrs.ParsePath(traversal)
}
