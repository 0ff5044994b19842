package refactor

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

// Change adds, corrects or removes one moved block.
type Change struct {
	Edits []finding.Edit
	// Objects are those for whose sake it is made.
	Objects []*Object
	// Adds is set for a new block, and AnyCaller when the change is right for every user of its folder.
	Adds, AnyCaller bool
}

// place chooses the module for a move. A block in a module applies to all of its callers,
// so a move goes there only if its keys are not the caller's choice. To the module that it plans, a Terragrunt unit is one more caller.
func (s *solver) place(root *source.Root, l proposedMove) statement {
	scope, from, to := root.Top, l.from, l.to
	for s.inward && len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		name, _ := from[0].Call()
		child := scope.Child(name, from[0].Key)
		if child == nil || child.Module.ReadOnly || !holdsForEveryCaller(child, from[1:], to[1:]) {
			break
		}
		scope, from, to = child, from[1:], to[1:]
	}
	placed := statement{module: scope.Module, dir: scope.Module.Dir, from: from, to: to, anyCaller: true}
	if scope == root.Top {
		placed.anyCaller = !from.Keyed() && !to.Keyed() || root.Repo.IsModule(root.Dir) && holdsForEveryCaller(scope, from, to)
		if !s.inward || !placed.anyCaller || !isShared(root, to) {
			placed.dir = root.Home
		}
	}
	return placed
}

// isShared reports whether a unit has the block from its source, and not from its own files.
func isShared(unit *source.Root, at addrs.Path) bool {
	block := unit.Top.Module.Block(at[0].Name)
	return block != nil && !block.File.ReadOnly && path.Dir(block.File.Path) == unit.Dir
}

func holdsForEveryCaller(module *source.Scope, from, to addrs.Path) bool {
	scope := module
	for i, step := range to {
		if scope == nil {
			return !to[i:].Keyed()
		}
		block := scope.Module.Block(step.Name)
		index, indexed := step.Key.Index()
		switched := indexed && index == 0 && !from.Keyed()
		if block != nil && block.Repetition() != nil && !step.Key.IsZero() && !switched {
			for _, cause := range scope.Follow(block.Repetition().Expr) {
				if cause.Kind == source.ResourceStep || cause.Kind == source.VariableStep && cause.Scope == module {
					return false
				}
			}
		}
		name, _ := step.Call()
		scope = scope.Child(name, step.Key)
	}
	return to.Keyed() || !from.Keyed()
}

// changes writes the revisions. A dropped block that shares an end with a new one is corrected where it stands.
func (s *solver) changes() []Change {
	type end struct{ dir, argument, address string }
	correctable := map[end]*revision{}
	for _, old := range s.droppings {
		correctable[end{old.dir, "from", old.from.String()}] = old
		correctable[end{old.dir, "to", old.to.String()}] = old
	}
	var changes []Change
	reused, anchors := map[*revision]bool{}, map[*source.Block]finding.Edit{}
	for _, next := range s.additions {
		change := Change{Objects: next.objects, AnyCaller: next.anyCaller}
		from, to := next.from.String(), next.to.String()
		old, argument, address := correctable[end{next.dir, "from", from}], "to", to
		if old == nil || reused[old] {
			old, argument, address = correctable[end{next.dir, "to", to}], "from", from
		}
		if old != nil && !reused[old] {
			reused[old] = true
			change.Edits = []finding.Edit{edit.Replace(old.block.Argument(argument).Range(), address)}
			change.Objects = slices.Concat(next.objects, old.objects)
		} else {
			change.Adds = true
			change.Edits = s.insert(next.statement, "moved {\n  from = "+from+"\n  to   = "+to+"\n}\n", anchors)
		}
		changes = append(changes, change)
	}
	for _, old := range s.droppings {
		if !reused[old] {
			changes = append(changes, Change{Edits: []finding.Edit{edit.Remove(old.block)}, Objects: old.objects, AnyCaller: s.isNew(old.statement)})
		}
	}
	return changes
}

// lastOfMoves returns the last moved block that stays in a file without resources, such as moved.tf, or nil.
func (s *solver) lastOfMoves(next statement) *source.Block {
	if _, seen := s.lastMoved[next.dir]; !seen {
		s.lastMoved[next.dir] = nil
		for _, each := range statementsOf(next.module) {
			if each.dir == next.dir && each.block.Editable() && s.dropped[each.identity()] == nil && !declaresObjects(each.block.File) {
				s.lastMoved[next.dir] = each.block
			}
		}
	}
	return s.lastMoved[next.dir]
}

func declaresObjects(file *source.File) bool {
	return slices.ContainsFunc(file.Body.Blocks, func(block *hclsyntax.Block) bool { return block.Type == "resource" || block.Type == "module" })
}

// insert puts the text with the module's other moved blocks, else above the block that the move leads to or, where that cannot be edited, in moved.tf.
func (s *solver) insert(next statement, text string, anchors map[*source.Block]finding.Edit) []finding.Edit {
	if last := s.lastOfMoves(next); last != nil {
		return []finding.Edit{edit.Below(last, text)}
	}
	block := next.module.Block(next.to[0].Name)
	if block == nil || block.File.JSON || block.File.Broken || block.File.ReadOnly || path.Dir(block.File.Path) != next.dir {
		return []finding.Edit{edit.AppendTo(s.States[0].Root.Repo, path.Join(next.dir, "moved.tf"), text)}
	}
	e, known := anchors[block]
	if !known {
		e = edit.Above(block, "")
		anchors[block] = e
	}
	e.Text = text + e.Text
	return []finding.Edit{e}
}
