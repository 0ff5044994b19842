package suggest

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

const (
	mostTracedFindings = 200
	mostTracedBlocks   = 50
)

// upstream returns the source that a finding's resources depend on, nearest first. A replacement often starts
// far from the resource that suffers it: in a template, a module's argument or a tfvars file.
func (p *Placer) upstream(f finding.Finding) []finding.Location {
	if p.traced++; len(f.Roots) == 0 || p.traced > mostTracedFindings {
		return nil
	}
	root := p.Head.Root(f.Roots[0], &plan.Plan{})
	type scoped struct {
		scope *source.Scope
		block *source.Block
	}
	var queue []scoped
	visit := func(scope *source.Scope, name string) {
		block := scope.Module.Resources[name]
		if block != nil && len(queue) < mostTracedBlocks && !slices.ContainsFunc(queue, func(s scoped) bool { return s.block == block }) {
			queue = append(queue, scoped{scope, block})
		}
	}
	for _, text := range f.Addresses[:min(len(f.Addresses), mostTracedBlocks)] {
		if address, err := addrs.ParseAddress(text); err == nil && root.Scope(address.Module) != nil {
			visit(root.Scope(address.Module), address.LocalName())
		}
	}
	var places []finding.Location
	for i := 0; i < len(queue); i++ { //nolint:intrange // The queue grows as it is read.
		places = append(places, rule.At(queue[i].block.Range))
		source.Expressions(queue[i].block.Syntax.Body, func(attribute *hclsyntax.Attribute) {
			for _, step := range queue[i].scope.Follow(attribute.Expr) {
				if step.Kind == source.ResourceStep {
					visit(step.Scope, step.Name)
					continue
				}
				if step.Kind == source.VariableStep && step.Scope.Parent == nil {
					places = append(places, p.inVarFiles(step.Name, root)...)
				}
				places = append(places, rule.At(step.Range))
			}
		})
	}
	return places
}

// inVarFiles returns where the root's changed tfvars files set a variable: a plain plan does not say which it was given.
func (p *Placer) inVarFiles(variable string, root *source.Root) []finding.Location {
	var places []finding.Location
	for name := range p.Diff {
		holds := func(dir string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }
		if !source.IsVarFile(name) || !holds(root.Home) && !holds(root.Dir) {
			continue
		}
		if file := p.Head.File(name); file != nil && file.Body != nil && file.Body.Attributes[variable] != nil {
			places = append(places, rule.At(file.Body.Attributes[variable].SrcRange))
		}
	}
	slices.SortFunc(places, func(a, b finding.Location) int { return strings.Compare(a.File, b.File) })
	return places
}
