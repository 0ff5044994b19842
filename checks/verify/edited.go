package verify

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/graph"
	"steadyplan/checks/source"
)

// effect is how far the edits reach into something that is evaluated.
type effect uint8

const (
	// untouched has the same text, and refers only to what is untouched.
	untouched effect = iota
	// touched has to be evaluated before and after.
	touched
	// changedOnPurpose is, or is made from, an attribute that may change.
	changedOnPurpose
)

// modulePair is one module call before and after the edits, whatever its instances.
type modulePair struct {
	*trial
	was, is *graph.Module
	parent  *modulePair
	// path is the call's address in the head, without keys.
	path     addrs.Path
	children map[string]*modulePair
	effects  map[string]effect
	blocks   func() []blockPair
}

// blockPair is a block that the edits reach. For a new one, was is nil.
type blockPair struct{ was, is *source.Block }

func (t *trial) newPair(was, is *graph.Module, parent *modulePair, path addrs.Path) *modulePair {
	m := &modulePair{trial: t, was: was, is: is, parent: parent, path: path, children: map[string]*modulePair{}, effects: map[string]effect{}}
	m.blocks = sync.OnceValue(m.reachedBlocks)
	return m
}

// child returns nil for a module whose text is not here.
func (m *modulePair) child(name string) *modulePair {
	if _, seen := m.children[name]; !seen {
		m.children[name] = nil
		if call := m.counterpart(m.was.Scope.Module.Calls[name]); call != nil {
			if was, is := m.was.Child(name), m.is.Child(call.Name()); was.Scope != nil && is.Scope != nil {
				m.children[name] = m.newPair(was, is, m, append(slices.Clip(m.path), addrs.Step{Name: "module." + name}))
			}
		}
	}
	return m.children[name]
}

// counterpart returns what a resource or call has become, or nil.
func (m *modulePair) counterpart(block *source.Block) *source.Block {
	if block == nil {
		return nil
	}
	name := block.RefName()
	if m.expect.readdressed[block.Range] {
		name = m.expect.address(m.run, append(slices.Clip(m.path), addrs.Step{Name: name})).Last().Name
	}
	return m.is.Scope.Module.Block(name)
}

// reachedBlocks pairs the module's blocks, and leaves out those that are untouched. For one that is gone, is is nil.
func (m *modulePair) reachedBlocks() []blockPair {
	// Blocks without a name of their own, such as import, keep their order.
	others := map[string][]*source.Block{}
	kindOf := func(block *source.Block) string { return block.Syntax.Type + " " + block.Name() }
	for _, block := range m.is.Scope.Module.Blocks() {
		if !m.isNewImport(block.File, block.Syntax) {
			others[kindOf(block)] = append(others[kindOf(block)], block)
		}
	}
	var pairs []blockPair
	paired := map[*source.Block]bool{}
	for _, was := range m.was.Scope.Module.Blocks() {
		var is *source.Block
		switch same := others[kindOf(was)]; {
		case isStatement(was) || was.Syntax.Type == "locals":
			continue
		case m.expect.readdressed[was.Range]:
			is = m.counterpart(was)
		case len(same) > 0:
			is, others[kindOf(was)] = same[0], same[1:]
		}
		if paired[is] = true; is == nil || m.reaches(was, is) {
			pairs = append(pairs, blockPair{was, is})
		}
	}
	for _, is := range m.is.Scope.Module.Blocks() {
		if !paired[is] && !isStatement(is) && !m.isNewImport(is.File, is.Syntax) {
			pairs = append(pairs, blockPair{nil, is})
		}
	}
	return pairs
}

func isStatement(block *source.Block) bool {
	return block.Syntax.Type == "moved" || block.Syntax.Type == "removed"
}

func (m *modulePair) reaches(was, is *source.Block) bool {
	// The address of an import may lead into a module, as no other reference can.
	if m.expect.readdressed[was.Range] || was.Syntax.Type == "import" && len(m.expect.readdressed) > 0 || !sameBlockText(was, is) {
		return true
	}
	return slices.ContainsFunc(was.Attributes(), func(attribute *hclsyntax.Attribute) bool {
		return m.effectOf(was, attribute.Expr, nil) != untouched
	})
}

func sameBlockText(was, is *source.Block) bool {
	return was.Syntax == is.Syntax || bytes.Equal(was.Range.SliceBytes(was.File.Bytes), is.Range.SliceBytes(is.File.Bytes))
}

func (m *modulePair) sameText(was, is hclsyntax.Expression) bool {
	if was == is {
		return true
	}
	old, now := m.run.Head.File(was.Range().Filename), m.edited.File(is.Range().Filename)
	return old != nil && now != nil && bytes.Equal(was.Range().SliceBytes(old.Bytes), is.Range().SliceBytes(now.Bytes))
}

// effectOn says how the edits reach an attribute of a block. Either side may be nil.
func (m *modulePair) effectOn(block *source.Block, was, is *hclsyntax.Attribute, bound map[string]effect) effect {
	switch {
	case was == nil && is == nil:
		return untouched
	case m.expect.allowsChange(block, cmp.Or(was, is)):
		return changedOnPurpose
	case was == nil || is == nil:
		return touched
	case !m.sameText(was.Expr, is.Expr):
		return max(touched, m.effectOf(block, was.Expr, bound))
	default:
		return m.effectOf(block, was.Expr, bound)
	}
}

// effectOf says how the edits reach what an expression of the head refers to. The block, if any, gives count and each.
func (m *modulePair) effectOf(block *source.Block, expr hclsyntax.Expression, bound map[string]effect) effect {
	worst := untouched
	for _, traversal := range m.run.Head.Traversals(expr) {
		if known, isBound := bound[traversal.RootName()]; isBound {
			worst = max(worst, known)
		} else if ref, ok := addrs.ParseRef(traversal); ok {
			worst = max(worst, m.effectOfRef(block, ref))
		}
	}
	return worst
}

func (m *modulePair) effectOfRef(block *source.Block, ref addrs.Ref) effect {
	was, is := m.was.Scope.Module, m.is.Scope.Module
	switch ref.Kind {
	case addrs.Count, addrs.Each:
		return m.effectOnRepetition(block)
	case addrs.Local:
		return m.once("local."+ref.Name, func() effect { return m.effectOn(nil, was.Locals[ref.Name], is.Locals[ref.Name], nil) })
	case addrs.Variable:
		return m.once("var."+ref.Name, func() effect { return m.effectOnVariable(ref.Name) })
	case addrs.Module:
		_, output := ref.Selection()
		return max(m.effectOnRepetition(was.Calls[ref.Name]), m.child(ref.Name).effectOnOutputs(output))
	default:
		// The values of a resource are the plan's, so only its address matters.
		if target := was.Block(ref.BlockName()); target != nil && (m.expect.readdressed[target.Range] || is.Block(ref.BlockName()) == nil) {
			return touched
		}
		return untouched
	}
}

func (m *modulePair) once(name string, compute func() effect) effect {
	if _, seen := m.effects[name]; !seen {
		m.effects[name] = untouched
		found := compute()
		m.effects[name] = found
	}
	return m.effects[name]
}

func (m *modulePair) effectOnRepetition(block *source.Block) effect {
	if block == nil {
		return untouched
	}
	return m.once("each "+block.RefName(), func() effect {
		is := m.counterpart(block)
		if is == nil || m.expect.readdressed[block.Range] {
			return touched
		}
		return m.effectOn(block, block.Repetition(), is.Repetition(), nil)
	})
}

func (m *modulePair) effectOnVariable(name string) effect {
	was, is := m.was.Scope.Module.Variables[name], m.is.Scope.Module.Variables[name]
	own := untouched
	if was != nil && (is == nil || !sameBlockText(was, is)) {
		own = touched
	}
	if m.parent == nil {
		if m.editedInputs[name] {
			return touched
		}
		return own
	}
	call := m.was.CallBlock()
	return max(own, m.parent.effectOn(call, call.Arguments[name], m.is.CallBlock().Arguments[name], nil))
}

// effectOnOutputs takes "" for all of them. The arguments of a module that is not here are held to their values instead.
func (m *modulePair) effectOnOutputs(name string) effect {
	if m == nil {
		return untouched
	}
	return m.once("output."+name, func() effect {
		was, is := m.was.Scope.Module.Outputs, m.is.Scope.Module.Outputs
		if name != "" && was[name] != nil && is[name] != nil {
			return m.effectOn(was[name], was[name].Arguments["value"], is[name].Arguments["value"], nil)
		}
		worst := untouched
		for each := range was {
			if is[each] == nil {
				return touched
			}
			if name == "" {
				worst = max(worst, m.effectOnOutputs(each))
			}
		}
		return worst
	})
}
