package permissions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

const fromID = "_from_id"

// passThroughModules leads a map from the object's module to the grant's, beside the way that the name takes. The map's keys are the
// names, and its values the same names taken from the ids. Only the grant's argument reads it, so no for_each key becomes
// unknown, and for callers that do not pass it nothing changes.
type passThroughModules struct {
	name, purpose string
	// value is the map, as the module that the route has reached can write it.
	value string
	// merged is set when the map can have more than one entry.
	merged bool
	edits  []finding.Edit
	claims map[string]string
}

// passThroughModules has the argument look its name up in the map. With inPath, the argument is a path that ends in the name.
func (m *fixer) passThroughModules(r lossGroup, argument *hclsyntax.Attribute, nameFromID provider.NameFromID, inPath bool) *passThroughModules {
	way := m.lead(r, argument.Name+fromID, namesPurpose, func(object string) string {
		return fmt.Sprintf("{ (%s.%s) = %s }", object, nameFromID.Attribute, fmt.Sprintf(nameFromID.Expression, object))
	})
	if way == nil {
		return nil
	}
	written := r.grant.File.Text(argument.Expr.Range())
	key, found := written, way.value+"["+written+"]"
	if inPath {
		key = "basename(" + written + ")"
		found = fmt.Sprintf(`"${trimsuffix(%s, %s)}${%s[%[2]s]}"`, written, key, way.value)
	}
	text := fmt.Sprintf("try(%s, %s)", found, written)
	if !m.Plan.AtLeast(1, 7) {
		// Older versions make try unknown as soon as any value in the map is.
		text = fmt.Sprintf("contains(keys(%s), %s) ? %s : (%s)", way.value, key, found, written)
	}
	way.edits = append(way.edits, edit.Replace(argument.Expr.Range(), text))
	return way
}

// lead takes a map with an entry for each of the objects to the grant's module. It returns nil where a module on the
// way cannot take it.
func (m *fixer) lead(r lossGroup, name, purpose string, entryOf func(object string) string) *passThroughModules {
	from, to := m.Head.Scope(r.first.successor.Address.Module), m.Head.Scope(r.first.grant.Address.Module)
	way := &passThroughModules{name: name, purpose: purpose, value: entryOf(r.object.Name()), claims: map[string]string{}}
	if r.object.Repetition() != nil {
		// Unlike a for expression, merge does not fail where two objects share a name.
		way.value, way.merged = fmt.Sprintf("merge([for r in %s : %s]...)", r.object.Name(), entryOf("r")), true
	}
	var downwards []*source.Scope
	for from != to {
		if len(to.Path) > len(from.Path) {
			downwards, to = append(downwards, to), to.Parent
			continue
		}
		circular, _ := m.graph.DependsOn(m.graph.Module(from.Path).End(), m.graph.Node(r.first.grant.Address))
		if circular && from.Call.Repetition() != nil || !way.leave(from) {
			return nil
		}
		from = from.Parent
	}
	for _, scope := range slices.Backward(downwards) {
		if !way.enter(scope) {
			return nil
		}
	}
	if len(downwards) == 0 && !strings.HasPrefix(way.value, "module.") && !way.keep(r.grant) {
		return nil
	}
	return way
}

const namesPurpose = "Names, each with the same name taken from its object's id. " +
	"That is unknown during a replacement, so what uses it is re-created too."

// leave hands the map to a module's caller, in an output.
func (w *passThroughModules) leave(scope *source.Scope) bool {
	text := fmt.Sprintf("output %q {\n  description = %q\n  value = %s\n}\n", w.name, w.purpose, w.value)
	w.value = fmt.Sprintf("module.%s.%s", scope.Call.Name(), w.name)
	if scope.Call.Repetition() != nil {
		w.value, w.merged = fmt.Sprintf("merge([for m in module.%s : m.%s]...)", scope.Call.Name(), w.name), true
	}
	return scope.Module.Outputs[w.name] == nil && w.declare(scope.Module, "output", text)
}

// enter hands the map to a called module, in a variable.
func (w *passThroughModules) enter(scope *source.Scope) bool {
	call := scope.Call
	if !call.Editable() || scope.Module.Variables[w.name] != nil {
		return false
	}
	w.claims[call.Range.String()+w.name] = w.value
	w.edits = append(w.edits, edit.Into(call.File, call.Syntax, fmt.Sprintf("\n  %s = %s\n", w.name, w.value))...)
	w.value = "var." + w.name
	return w.declare(scope.Module, "variable",
		fmt.Sprintf("variable %q {\n  description = %q\n  type = map(string)\n  default = {}\n}\n", w.name, w.purpose))
}

// keep holds the map in a local of the grant's own module.
func (w *passThroughModules) keep(grant *source.Block) bool {
	name := grant.Syntax.Labels[1] + "_" + w.name
	text := fmt.Sprintf("locals {\n  # An id is unknown while its object is replaced, which re-creates what uses it too.\n  %s = %s\n}\n", name, w.value)
	w.claims[grant.Module.Dir+" local "+name] = w.value
	w.edits, w.value = append(w.edits, edit.Append(grant.File, text)), "local."+name
	return grant.Module.Locals[name] == nil
}

// declare adds a block to the file that has the module's last one of that kind, or else its last block.
func (w *passThroughModules) declare(module *source.Module, kind, text string) bool {
	w.claims[module.Dir+" "+kind+" "+w.name] = text
	for _, block := range slices.Backward(append(module.Blocks("resource", "module"), module.Blocks(kind)...)) {
		if block.Editable() {
			w.edits = append(w.edits, edit.Append(block.File, text))
			return true
		}
	}
	return false
}
