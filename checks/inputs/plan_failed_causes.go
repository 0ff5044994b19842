package inputs

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// changesBehind returns the changed arguments, locals and tfvars entries that the failing expression reads, nearest
// first. The error's own line is often in a module that the pull request left alone.
func (d *diagnosis) changesBehind(f *failure, in *rule.Run) []finding.Location {
	const most = 10
	var causes []finding.Location
	note := func(where hcl.Range) {
		if at := rule.At(where); len(causes) < most && !slices.Contains(causes, at) && changed(where, in) {
			causes = append(causes, at)
		}
	}
	for scope := range d.root.Modules() {
		for _, attribute := range f.attributesIn(scope.Module) {
			note(attribute.SrcRange)
			for _, step := range scope.Follow(attribute.Expr) {
				if step.Kind == source.VariableStep && step.Scope.Given(step.Name) != nil {
					note(step.Scope.Given(step.Name).SrcRange)
				} else {
					note(step.Range)
				}
			}
		}
	}
	return causes
}

// attributesIn returns the attribute that the error is on, with its block's repetition, or else all of the block's.
func (f *failure) attributesIn(module *source.Module) []*hclsyntax.Attribute {
	for _, block := range module.Blocks() {
		if !f.within(block.Range) {
			continue
		}
		var all []*hclsyntax.Attribute
		source.Expressions(block.Syntax.Body, func(attribute *hclsyntax.Attribute) { all = append(all, attribute) })
		if !slices.ContainsFunc(all, func(attribute *hclsyntax.Attribute) bool { return f.within(attribute.SrcRange) }) {
			return all
		}
		return slices.DeleteFunc(all, func(attribute *hclsyntax.Attribute) bool {
			return !f.within(attribute.SrcRange) && attribute != block.Repetition()
		})
	}
	return nil
}
