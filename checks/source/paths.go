package source

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
)

// Block returns the resource, data source or module call that has the addrs.Step name, or nil.
func (m *Module) Block(name string) *Block {
	if call, ok := (addrs.Step{Name: name}).Call(); ok {
		return m.Calls[call]
	}
	return cmp.Or(m.Resources[name], m.Stateless[name])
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

// EvalPath reads an address whose keys may be computed, as in replace_triggered_by or an import block.
// It returns nil if a key is not known.
func (s *Scope) EvalPath(expr hclsyntax.Expression, names map[string]cty.Value) addrs.Path {
	traversal := s.evalTraversal(expr, names)
	var path addrs.Path
	for len(traversal) > 0 {
		ref, ok := addrs.ParseRef(traversal)
		if !ok || !ref.IsBlock() {
			return nil
		}
		step, rest := addrs.Step{Name: ref.BlockName()}, ref.Rest
		if len(rest) > 0 {
			if index, keyed := rest[0].(hcl.TraverseIndex); keyed {
				step.Key, rest = addrs.KeyOf(index.Key), rest[1:]
			}
		}
		if path, traversal = append(path, step), rest; ref.Kind != addrs.Module {
			break
		}
	}
	return path
}

func (s *Scope) evalTraversal(expr hclsyntax.Expression, names map[string]cty.Value) hcl.Traversal {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return expr.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		if start := s.evalTraversal(expr.Source, names); start != nil {
			return slices.Concat(start, expr.Traversal)
		}
	case *hclsyntax.IndexExpr:
		key, problems := s.Evaluate(expr.Key, names)
		key, _ = Unmark(key)
		if start := s.evalTraversal(expr.Collection, names); start != nil && !problems.HasErrors() && key.IsKnown() && !key.IsNull() {
			return append(slices.Clip(start), hcl.TraverseIndex{Key: key})
		}
	}
	return nil
}

// Unseen returns how many steps of a path lead up to a call of a downloaded module whose text is not here.
// It is 0 if the path goes inside no such module.
func (r *Root) Unseen(path addrs.Path) int {
	blocks := r.Blocks(path)
	if len(blocks) == 0 || len(blocks) == len(path) {
		return 0
	}
	call, scope := blocks[len(blocks)-1], r.Scope(path[:len(blocks)-1].Modules())
	if call.Syntax.Type != "module" || scope.Child(call.Name(), addrs.Key{}) != nil || !scope.Downloads(call) {
		return 0
	}
	return len(blocks)
}

// PathOf returns the address of an instance of one of the module's blocks.
func (s *Scope) PathOf(block *Block, key addrs.Key) addrs.Path {
	return append(s.Path.Path(), addrs.Step{Name: block.RefName(), Key: key})
}
