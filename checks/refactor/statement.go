// Package refactor works out what Terraform makes of moved, removed and import blocks,
// and writes the fewest that put every object in its place.
//
// It is part of the steadyplan program and is no public API.
package refactor

import (
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// statement is a moved block, written or proposed. Its addresses are relative to its module.
type statement struct {
	module   *source.Module
	from, to addrs.Path
	// block is nil for a proposal.
	block *source.Block
}

// identity is the same for equal statements of one folder, in the head and in the base.
type identity struct{ dir, from, to string }

func (s statement) identity() identity { return identity{s.module.Dir, s.from.String(), s.to.String()} }

// whole reports whether the statement moves every instance of a block, each keeping its key.
func (s statement) whole() bool { return s.from.Last().Key.IsZero() && s.to.Last().Key.IsZero() }

func statementsOf(module *source.Module) []statement {
	var statements []statement
	for _, block := range module.Blocks("moved") {
		if from, to := source.ParsePath(block.Argument("from")), source.ParsePath(block.Argument("to")); from != nil && to != nil {
			statements = append(statements, statement{module: module, from: from, to: to, block: block})
		}
	}
	return statements
}

// move is a statement at one place in the tree of calls, where it applies to every instance of its module.
type move struct {
	statement
	within addrs.Path
	// rank is its place in the order of execution.
	rank int
}

// movesIn returns the moves of a root and of the local modules below it.
func movesIn(root *source.Root, statements func(*source.Module) []statement) []*move {
	var moves []*move
	var visit func(scope *source.Scope, within addrs.Path)
	visit = func(scope *source.Scope, within addrs.Path) {
		for _, s := range statements(scope.Module) {
			moves = append(moves, &move{statement: s, within: within})
		}
		for _, call := range scope.Module.Blocks("module") {
			if child := scope.Child(call.Name(), addrs.Key{}); child != nil {
				visit(child, append(slices.Clip(within), addrs.Step{Name: call.RefName()}))
			}
		}
	}
	visit(root.Top, nil)
	return moves
}

// apply returns where the move takes an address that it selects.
func (m *move) apply(at addrs.Path) addrs.Path {
	inside := len(m.within) + len(m.from)
	to := m.to
	if m.whole() {
		to = to.WithKey(at[inside-1].Key)
	}
	return slices.Concat(at[:len(m.within)], to, at[inside:])
}

// pattern is one end of a move. A step with no key in it stands for all instances where any is set.
type pattern []patternStep

type patternStep struct {
	addrs.Step
	any bool
}

func (m *move) pattern(end addrs.Path) pattern {
	p := exactly(slices.Concat(m.within, end))
	for i := range m.within {
		p[i].any = true
	}
	p[len(p)-1].any = m.whole()
	return p
}

func exactly(path addrs.Path) pattern {
	p := make(pattern, len(path))
	for i, step := range path {
		p[i].Step = step
	}
	return p
}

// index finds the moves whose one end contains an address, without looking at the others.
type index struct {
	moves    []*move
	children map[patternStep]*index
}

func indexBy(moves []*move, end func(*move) addrs.Path) *index {
	top := &index{}
	for _, m := range moves {
		node := top
		for _, step := range m.pattern(end(m)) {
			if node.children == nil {
				node.children = map[patternStep]*index{}
			}
			if node.children[step] == nil {
				node.children[step] = &index{}
			}
			node = node.children[step]
		}
		node.moves = append(node.moves, m)
	}
	return top
}

func fromEnd(m *move) addrs.Path { return m.from }
func toEnd(m *move) addrs.Path   { return m.to }

// containing visits the moves whose end is the pattern, or else has it nested inside.
func (x *index) containing(p pattern, visit func(m *move, same bool)) {
	last := len(p) == 1
	for step, child := range x.matching(p[0], last) {
		for _, m := range child.moves {
			visit(m, last && step.any == p[0].any)
		}
		if !last {
			child.containing(p[1:], visit)
		}
	}
}

func (x *index) matching(wanted patternStep, last bool) func(func(patternStep, *index) bool) {
	return func(yield func(patternStep, *index) bool) {
		if wanted.any && !last {
			for step, child := range x.children {
				if step.Name == wanted.Name && !yield(step, child) {
					return
				}
			}
			return
		}
		for _, step := range slices.Compact([]patternStep{wanted, {addrs.Step{Name: wanted.Name}, true}}) {
			if child := x.children[step]; child != nil && !yield(step, child) {
				return
			}
		}
	}
}
