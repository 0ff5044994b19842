package permissions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

// identities are the attributes that are unknown during a replacement and at no other time, best first.
var identities = []string{"id", "unique_id", "arn", "self_link", "instance_id", "uid", "name"}

const (
	mostOutputTries = 6
	mostOutputDepth = 4
)

// identity is an expression that reads one of the object's identities through an output.
type identity struct {
	text, attribute string
	// read is the reference to the module that it was derived from, or nil.
	read hclsyntax.Expression
}

// throughOutputs re-creates a grant with an object in a downloaded module, by an output that the module has already.
func (m *fixer) throughOutputs(r lossGroup) *proposal {
	argument := m.forcingArgument(r)
	if argument == nil {
		return nil
	}
	if m.isCarried(r, argument) {
		return &proposal{present: true}
	}
	found := m.identitiesFor(r, argument)
	if len(found) == 0 && r.grant.Editable() {
		m.refusal = fmt.Errorf("%s is in a downloaded module, and no output in the %s's reach has its id", r.object.Name(), r.noun())
	}
	for _, id := range found[:min(len(found), mostOutputTries)] {
		for _, edits := range m.usesOf(r, argument, id) {
			if m.works(r, edits) && m.claim(map[string]string{argument.SrcRange.String(): edits[len(edits)-1].Text}) {
				return &proposal{
					title: r.title(), edits: edits, particular: true,
					advice: finding.Textf("Make the %s's %s depend on %s, which is unknown during a replacement.",
						r.noun(), finding.Code(argument.Name), finding.Code(id.text)),
				}
			}
		}
	}
	return nil
}

// forcingArgument returns the argument in which an unknown value replaces the grant, or nil.
func (m *fixer) forcingArgument(r lossGroup) *hclsyntax.Attribute {
	path := r.first.grant.row.ForceNewArgument
	if len(r.first.namesFromID()) > 0 {
		path = r.first.objectRef.From
	}
	if path == "" || r.grant.Ignores(attributesIn(path)[0]) {
		return nil
	}
	return argumentAt(r.grant, path)
}

// usesOf lists the ways to bring an identity into the argument: in place of the name, or else cut to no characters.
func (m *fixer) usesOf(r lossGroup, argument *hclsyntax.Attribute, id identity) [][]finding.Edit {
	var uses [][]finding.Edit
	for _, nameFromID := range r.first.namesFromID() {
		if reading := "%s." + id.attribute; strings.Contains(nameFromID.Expression, reading) && id.read != nil {
			uses = append(uses, []finding.Edit{edit.Replace(id.read.Range(), strings.Replace(nameFromID.Expression, reading, id.text, 1))})
		}
	}
	if r.grant.Editable() && (id.read == nil || argument.SrcRange.Overlaps(id.read.Range())) {
		file := r.grant.File
		indent := strings.Repeat(" ", argument.SrcRange.Start.Column-1)
		uses = append(uses, []finding.Edit{
			edit.Insert(file, file.LineStart(argument.SrcRange.Start.Byte),
				fmt.Sprintf("%s# The substr adds no text, but is unknown during a replacement, which re-creates this %s too.\n", indent, r.noun())),
			edit.Replace(argument.Expr.Range(), fmt.Sprintf(`"%s${substr(%s, 0, 0)}"`, asTemplate(r, argument.Expr), id.text)),
		})
	}
	return uses
}

// identitiesFor finds the object's identities in the outputs that the grant's module can read. Those come first that
// pick the instance as the grant's own references do, since they hold for every instance of the grant.
func (m *fixer) identitiesFor(r lossGroup, argument *hclsyntax.Attribute) []identity {
	address, object := r.first.grant.Address, r.first.successor.Address
	traced := m.Head.Traced()
	own := traced.Scope(address.Module)
	// The call is in the last module that both lie in.
	depth := 0
	for depth < min(len(address.Module), len(object.Module)) && address.Module[depth] == object.Module[depth] {
		depth++
	}
	if own == nil || depth == len(object.Module) {
		return nil
	}
	call, caller := object.Module[depth], traced.Scope(object.Module[:depth])
	inside := caller.Child(call.Name, call.Key)
	if inside == nil {
		return nil
	}
	var found []identity
	for _, output := range inside.Module.Blocks("output") {
		m.eachIdentity(r, inside.Output(output.Name()), nil, func(steps []string, attribute string) {
			for _, definition := range m.definitionsBehind(r, argument) {
				file := m.Head.File(definition.SrcRange.Filename)
				for _, read := range readsOfCall(definition.Expr, call.Name) {
					if text := likeRead(file, read, !call.Key.IsZero(), output.Name(), steps); text != "" {
						found = append(found, identity{text, attribute, read})
					}
				}
			}
			if caller == own {
				found = append(found, identity{text: "module." + call.Name + call.Key.String() + "." + output.Name() + strings.Join(steps, ""), attribute: attribute})
			}
		})
	}
	rank := func(id identity) int {
		if id.read == nil {
			return len(identities) + slices.Index(identities, id.attribute)
		}
		return slices.Index(identities, id.attribute)
	}
	slices.SortStableFunc(found, func(a, b identity) int { return cmp.Or(rank(a)-rank(b), len(a.text)-len(b.text)) })
	return found
}

// eachIdentity visits the parts of a traced value that are one identity of the object, with the steps that lead there.
func (m *fixer) eachIdentity(r lossGroup, value cty.Value, steps []string, visit func(steps []string, attribute string)) {
	plain, marks := value.Unmark()
	if !plain.IsKnown() {
		_, sensitive := source.Unmark(value)
		for _, origin := range source.Origins(value) {
			if !sensitive && origin.Address == r.first.successor.Address.String() && slices.Contains(identities, origin.Attribute) &&
				r.first.successor.After.Attr(origin.Attribute).IsUnknown() {
				visit(steps, origin.Attribute)
				return
			}
		}
		return
	}
	if plain.IsNull() || !plain.CanIterateElements() || plain.Type().IsSetType() || len(steps) == mostOutputDepth {
		return
	}
	for key, element := range plain.Elements() {
		step := addrs.KeyOf(key).String()
		// A key is written as an index, and an attribute of a resource as a name.
		if key.Type() == cty.String && slices.Contains(identities, key.AsString()) {
			step = "." + key.AsString()
		}
		m.eachIdentity(r, element.WithMarks(marks), append(slices.Clip(steps), step), visit)
	}
}

// readsOfCall returns the longest references in an expression that start at a module call.
func readsOfCall(expr hclsyntax.Expression, name string) []hclsyntax.Expression {
	var found []hclsyntax.Expression
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		read, _ := n.(hclsyntax.Expression)
		start, _ := stepsIn(read)
		if start != nil && strings.HasPrefix(strings.Join(source.Names(start.Traversal), ".")+".", "module."+name+".") &&
			!slices.ContainsFunc(found, func(outer hclsyntax.Expression) bool { return outer.Range().Start.Byte == read.Range().Start.Byte }) {
			found = append(found, read)
		}
		return nil
	})
	return found
}

// stepsIn returns the traversal that a chain of attributes and indexes starts with, and where each step is written.
func stepsIn(expr hclsyntax.Expression) (start *hclsyntax.ScopeTraversalExpr, steps []hcl.Range) {
	var more hcl.Traversal
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		start, more = e, e.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		start, steps = stepsIn(e.Source)
		more = e.Traversal
	case *hclsyntax.IndexExpr:
		start, steps = stepsIn(e.Collection)
		steps = append(steps, e.BracketRange)
	}
	for _, step := range more {
		steps = append(steps, step.SourceRange())
	}
	return start, steps
}

// likeRead writes a reference to another output with the indexes of one that is there, or returns "" if they do not fit.
func likeRead(file *source.File, read hclsyntax.Expression, repeated bool, output string, steps []string) string {
	_, written := stepsIn(read)
	prefix := 2
	if repeated {
		prefix++
	}
	if len(written) <= prefix {
		return ""
	}
	var indexes []string
	for _, step := range written[prefix+1:] {
		if text := file.Text(step); strings.HasPrefix(text, "[") {
			indexes = append(indexes, text)
		}
	}
	text := file.Text(hcl.RangeBetween(written[0], written[prefix-1])) + "." + output
	for _, step := range steps {
		if strings.HasPrefix(step, "[") && len(indexes) > 0 {
			step, indexes = indexes[0], indexes[1:]
		}
		text += step
	}
	if len(indexes) > 0 {
		return ""
	}
	return text
}
