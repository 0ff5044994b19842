package refactor

import (
	"bytes"
	"path"
	"slices"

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
	// Adds is set for a new block, and Keyed when the block names an instance.
	Adds, Keyed bool
}

// place chooses the module for a move. A block in a module applies to all of its callers,
// so a move goes there only if its keys are not the caller's choice.
func (s *solver) place(root *source.Root, l proposedMove) statement {
	scope, from, to := root.Top, l.from, l.to
	for s.inward && len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		name, _ := from[0].Call()
		child := scope.Child(name, from[0].Key)
		if child == nil || source.IsDownloaded(child.Module.Dir) || !holdsForEveryCaller(child, from[1:], to[1:]) {
			break
		}
		scope, from, to = child, from[1:], to[1:]
	}
	return statement{module: scope.Module, from: from, to: to}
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
		correctable[end{old.module.Dir, "from", old.from.String()}] = old
		correctable[end{old.module.Dir, "to", old.to.String()}] = old
	}
	var changes []Change
	reused, anchors := map[*revision]bool{}, map[*source.Block]finding.Edit{}
	for _, next := range s.additions {
		change := Change{Objects: next.objects, Keyed: next.from.Keyed() || next.to.Keyed()}
		from, to := next.from.String(), next.to.String()
		old, argument, address := correctable[end{next.module.Dir, "from", from}], "to", to
		if old == nil || reused[old] {
			old, argument, address = correctable[end{next.module.Dir, "to", to}], "from", from
		}
		if old != nil && !reused[old] {
			reused[old] = true
			change.Edits = []finding.Edit{edit.Replace(old.block.Argument(argument).Range(), address)}
			change.Objects = slices.Concat(next.objects, old.objects)
		} else {
			change.Adds = true
			change.Edits = insert(next.statement, "moved {\n  from = "+from+"\n  to   = "+to+"\n}\n", anchors)
		}
		changes = append(changes, change)
	}
	for _, old := range s.droppings {
		if !reused[old] {
			changes = append(changes, Change{Edits: []finding.Edit{edit.Remove(old.block)}, Objects: old.objects})
		}
	}
	return changes
}

// insert puts the text above the block that the move leads to or, where that cannot be edited, in moved.tf.
func insert(s statement, text string, anchors map[*source.Block]finding.Edit) []finding.Edit {
	if block := s.module.Block(s.to[0].Name); block != nil && !block.File.JSON && !block.File.Broken {
		e, known := anchors[block]
		if !known {
			e = edit.Above(block, "")
			anchors[block] = e
		}
		e.Text = text + e.Text
		return []finding.Edit{e}
	}
	e := finding.Edit{File: path.Join(s.module.Dir, "moved.tf"), Text: text + "\n"}
	for _, file := range s.module.Files {
		if file.Path != e.File || len(file.Bytes) == 0 {
			continue
		}
		e.Start, e.End, e.Text = len(file.Bytes), len(file.Bytes), "\n"+text
		if !bytes.HasSuffix(file.Bytes, []byte("\n")) {
			e.Text = "\n" + e.Text
		}
	}
	return []finding.Edit{e}
}
