package permissions

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// carry has the grant take the object's name from its id. The value is the same, but while the object is being replaced
// it is unknown, which replaces the grant too. It works across modules and whatever the keys.
// Without throughModules, it only changes a reference that is there.
func (m *fixer) carry(r lossGroup, throughModules bool) *proposal {
	objectRef, address := r.first.objectRef, r.first.grant.Address
	argument := argumentAt(r.grant, objectRef.From)
	if argument == nil || len(r.first.namesFromID()) == 0 || m.Head.Block(address).Ignores(attributesIn(objectRef.From)[0]) {
		return nil
	}
	if m.isCarried(r, argument) {
		return &proposal{present: true}
	}
	p := &proposal{
		title: r.title(),
		advice: finding.Textf("Take the %s's %s from the %s of %s, which is unknown during a replacement.",
			r.noun(), finding.Code(argument.Name), finding.Code("id"), finding.Code(r.object.Name())),
	}
	for _, edits := range m.swaps(r, argument) {
		if m.works(r, edits) {
			p.edits = edits
			return p
		}
	}
	if !throughModules {
		return nil
	}
	for _, nameFromID := range r.first.namesFromID() {
		for _, inPath := range []bool{false, true} {
			passThroughModules := m.passThroughModules(r, argument, nameFromID, inPath)
			if passThroughModules == nil {
				return nil
			}
			if m.works(r, passThroughModules.edits) && m.claim(passThroughModules.claims) {
				p.edits = passThroughModules.edits
				return p
			}
		}
	}
	return nil
}

func (m *fixer) isCarried(r lossGroup, argument *hclsyntax.Attribute) bool {
	address := r.first.grant.Address
	if value, _ := source.Unmark(evaluate(m.Head, address, argument.Expr)); value.IsWhollyKnown() {
		return false
	}
	return slices.ContainsFunc(source.Origins(evaluate(m.Head.Traced(), address, argument.Expr)), func(origin source.Origin) bool {
		return origin.Address == r.first.successor.Address.String() && r.first.successor.After.Attr(origin.Attribute).IsUnknown()
	})
}

// swaps lists the ways to change one reference on the way from the object to the argument, nearest first.
func (m *fixer) swaps(r lossGroup, argument *hclsyntax.Attribute) [][]finding.Edit {
	way := m.definitionsBehind(r, argument)
	var candidates [][]finding.Edit
	for _, definition := range way {
		block := m.blockAround(definition.SrcRange.Filename, definition.SrcRange.Start.Byte)
		if block.Module.Dir != r.object.Module.Dir {
			continue
		}
		for _, nameFromID := range r.first.namesFromID() {
			for _, swap := range swapsToID(block.File, definition, nameFromID) {
				// In a called module, other callers may put things without an id behind anything but the resource itself.
				if block.Module != m.Head.Top.Module && !strings.HasPrefix(block.File.Text(swap.within), r.object.Name()) {
					continue
				}
				if block.Syntax.Type == "output" {
					candidates = append(candidates, m.twinOutputs(block, swap, way)...)
				} else {
					candidates = append(candidates, []finding.Edit{edit.Replace(swap.within, swap.text)})
				}
			}
		}
	}
	return candidates
}

// definitionsBehind returns the argument and the editable locals, module arguments and outputs that it is made from.
func (m *fixer) definitionsBehind(r lossGroup, argument *hclsyntax.Attribute) []*hclsyntax.Attribute {
	way := []*hclsyntax.Attribute{argument}
	if repetition := r.grant.Repetition(); repetition != nil && source.RefersTo(argument.Expr, "each") {
		way = append(way, repetition)
	}
	scope := m.Head.Scope(r.first.grant.Address.Module)
	for _, start := range slices.Clone(way) {
		for _, step := range scope.Follow(start.Expr) {
			if step.Definition != nil && source.IsConfig(step.Range.Filename) && !slices.Contains(way, step.Definition) {
				way = append(way, step.Definition)
			}
		}
	}
	return slices.DeleteFunc(way, func(definition *hclsyntax.Attribute) bool {
		block := m.blockAround(definition.SrcRange.Filename, definition.SrcRange.Start.Byte)
		return block == nil || !block.Editable() || strings.Contains(path.Base(block.File.Path), "override")
	})
}

type swap struct {
	within hcl.Range
	text   string
}

// swapsToID rewrites each reference that ends in the carrier's attribute.
func swapsToID(file *source.File, definition *hclsyntax.Attribute, nameFromID provider.NameFromID) []swap {
	var swaps []swap
	for _, within := range referencesEnding(file, definition, "."+nameFromID.Attribute) {
		object := strings.TrimSuffix(file.Text(within), "."+nameFromID.Attribute)
		text := fmt.Sprintf(nameFromID.Expression, object)
		if list, splat := strings.CutSuffix(object, "[*]"); splat && !strings.HasPrefix(nameFromID.Expression, "%s") {
			text = fmt.Sprintf("[for r in %s : %s]", list, fmt.Sprintf(nameFromID.Expression, "r"))
		}
		if !slices.Contains([]string{"var", "local", "each"}, object) {
			swaps = append(swaps, swap{within, text})
		}
	}
	return swaps
}

func referencesEnding(file *source.File, definition *hclsyntax.Attribute, suffix string) []hcl.Range {
	var found []hcl.Range
	_ = hclsyntax.VisitAll(definition.Expr, func(n hclsyntax.Node) hcl.Diagnostics {
		switch n.(type) {
		case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.SplatExpr:
			// The steps after a splat are a node too, but no expression by themselves.
			if text := file.Text(n.Range()); strings.HasSuffix(text, suffix) && !strings.HasPrefix(text, "[*]") && text[0] != '.' {
				found = append(found, n.Range())
			}
		}
		return nil
	})
	return found
}

// twinOutputs puts a swap into a copy of an output, since the module's other callers may need the original to be known.
func (m *fixer) twinOutputs(output *source.Block, s swap, way []*hclsyntax.Attribute) [][]finding.Edit {
	name, value := output.Name()+fromID, output.Argument("value")
	if output.Module.Outputs[name] != nil || output.Argument("sensitive") != nil || output.Argument("depends_on") != nil {
		return nil
	}
	data, whole := output.File.Bytes, value.Range()
	text := string(data[whole.Start.Byte:s.within.Start.Byte]) + s.text + string(data[s.within.End.Byte:whole.End.Byte])
	twin := edit.Append(output.File, fmt.Sprintf("output %q {\n  description = %q\n  value = %s\n}\n", name,
		"The same as "+output.Name()+", but unknown during a replacement, so that what uses it is re-created too.", text))
	var candidates [][]finding.Edit
	for _, definition := range way {
		file := m.Head.File(definition.SrcRange.Filename)
		for _, within := range readsOfOutput(file, definition, output.Name()) {
			candidates = append(candidates, []finding.Edit{twin, edit.Insert(file, within.End.Byte, fromID)})
		}
	}
	return candidates
}

// readsOfOutput returns the places where a definition reads an output of that name straight from a module call.
func readsOfOutput(file *source.File, definition *hclsyntax.Attribute, name string) []hcl.Range {
	var found []hcl.Range
	_ = hclsyntax.VisitAll(definition.Expr, func(n hclsyntax.Node) hcl.Diagnostics {
		var steps hcl.Traversal
		switch n := n.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			steps = n.Traversal[min(2, len(n.Traversal)):]
		case *hclsyntax.RelativeTraversalExpr:
			steps = n.Traversal
		}
		for _, step := range steps {
			if attribute, ok := step.(hcl.TraverseAttr); ok && attribute.Name == name && strings.HasPrefix(file.Text(n.Range()), "module.") {
				found = append(found, attribute.SrcRange)
			}
		}
		return nil
	})
	return found
}
