package moved

import (
	"slices"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// statement is a moved block, written or proposed. Its addresses are relative to its module.
type statement struct {
	module   *source.Module
	from, to Path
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
		if from, to := Parse(block.Argument("from")), Parse(block.Argument("to")); from != nil && to != nil {
			statements = append(statements, statement{module: module, from: from, to: to, block: block})
		}
	}
	return statements
}

// move is a statement at one place in the tree of calls, where it applies to every instance of its module.
type move struct {
	statement
	within Path
	// rank is its place in the order of execution.
	rank int
}

// movesIn returns the moves of a root and of the local modules below it.
func movesIn(root *source.Root, statements func(*source.Module) []statement) []*move {
	var moves []*move
	var visit func(scope *source.Scope, within Path)
	visit = func(scope *source.Scope, within Path) {
		for _, s := range statements(scope.Module) {
			moves = append(moves, &move{statement: s, within: within})
		}
		for _, call := range scope.Module.Blocks("module") {
			if child := scope.Child(call.Name(), plan.Key{}); child != nil {
				visit(child, append(slices.Clip(within), Step{Name: NameOf(call)}))
			}
		}
	}
	visit(root.Top, nil)
	return moves
}

// apply returns where the move takes an address that it selects.
func (m *move) apply(at Path) Path {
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
	Step
	any bool
}

func (m *move) pattern(end Path) pattern {
	p := exactly(slices.Concat(m.within, end))
	for i := range m.within {
		p[i].any = true
	}
	p[len(p)-1].any = m.whole()
	return p
}

func exactly(path Path) pattern {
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

func indexBy(moves []*move, end func(*move) Path) *index {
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

func fromEnd(m *move) Path { return m.from }
func toEnd(m *move) Path   { return m.to }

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
		for _, step := range slices.Compact([]patternStep{wanted, {Step{Name: wanted.Name}, true}}) {
			if child := x.children[step]; child != nil && !yield(step, child) {
				return
			}
		}
	}
}
