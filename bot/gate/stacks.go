package gate

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

const (
	stackFile   = "terragrunt.stack.hcl"
	stackFolder = ".terragrunt-stack"
	valuesFile  = "terragrunt.values.hcl"
	// mostCopies bounds stacks of stacks, which multiply. Past it, a stack's units are only known to be below it.
	mostCopies = 10_000
)

// generator works out what terragrunt stack generate would write.
type generator struct {
	*Layout
	// entries are the files of all units and stacks.
	entries []string
	copies  int
}

// generateStacks returns the units of all stacks, and notes which folders are templates.
func (l *Layout) generateStacks(entries []string) []*unit {
	g := &generator{Layout: l, entries: entries}
	var units []*unit
	for _, name := range entries {
		if g.needsValues(name) {
			l.templates[path.Dir(name)] = true
		}
		if path.Base(name) == stackFile {
			units = append(units, g.generate([]string{name}, path.Dir(name))...)
		}
	}
	return slices.DeleteFunc(units, func(u *unit) bool { return l.templates[path.Dir(u.stacks[0])] })
}

// generate returns the units of the last of the stack files, when that lies in dir.
func (g *generator) generate(stacks []string, dir string) []*unit {
	name := stacks[len(stacks)-1]
	file := g.repo.File(name)
	if file == nil || file.Broken || g.copies > mostCopies {
		return []*unit{g.copyUnit(stacks, path.Join(dir, unknownPart), "")}
	}
	var units []*unit
	for _, block := range file.Body.Blocks {
		if block.Type != "unit" && block.Type != "stack" || block.Body == nil {
			continue
		}
		paths := newStackPaths(g.Layout, file, dir)
		target := path.Join(dir, stackFolder, paths.argument(block, "path"))
		if flat := block.Body.Attributes["no_dot_terragrunt_stack"]; flat != nil && !source.Literal(flat.Expr).RawEquals(cty.False) {
			if target = path.Join(dir, paths.argument(block, "path")); !source.Literal(flat.Expr).IsKnown() {
				target = path.Join(dir, unknownPart)
			}
		}
		templates := g.templatesOf(block.Type, paths.argument(block, "source"), dir, path.Dir(name))
		templates = slices.DeleteFunc(templates, func(template string) bool { return slices.Contains(stacks, template) })
		if len(templates) == 0 && block.Type == "stack" {
			target = path.Join(target, unknownPart)
		}
		if len(templates) == 0 {
			units = append(units, g.copyUnit(stacks, target, ""))
		}
		for _, template := range templates {
			if g.templates[path.Dir(template)] = true; block.Type == "stack" {
				g.copies++
				units = append(units, g.generate(append(slices.Clip(stacks), template), target)...)
			} else {
				units = append(units, g.copyUnit(stacks, target, template))
			}
		}
	}
	return units
}

// copyUnit reads a template where the stack puts it, since its includes and its source are found from there.
func (g *generator) copyUnit(stacks []string, target, template string) *unit {
	g.copies++
	u := &unit{dir: target, stacks: stacks, reads: slices.Clone(stacks), repo: g.repo, at: strings.ReplaceAll(target, unknownPart, "_")}
	if known, _, vague := strings.Cut(target, unknownPart); vague {
		u.dir, u.vague = path.Dir(known), true
	}
	if template == "" {
		return u
	}
	data, _ := g.repo.Read(template) // The tree keeps its own account of what it could not read.
	u.home, u.reads = path.Dir(template), append(u.reads, template)
	u.repo = g.repo.With(map[string][]byte{path.Join(u.at, path.Base(template)): data})
	if read := u.repo.Unit(u.at); read != nil {
		u.reads = append(u.reads, read.Reads[1:]...)
	}
	return u
}

// templatesOf returns the unit or stack files that a source may name, from the first of the folders that has any.
func (g *generator) templatesOf(kind, written string, from ...string) []string {
	if looksRemote(written) {
		return nil
	}
	for _, dir := range from {
		wanted := strings.Split(locate(dir, written), unknownPart)
		start, end := wanted[0], wanted[len(wanted)-1]
		if len(wanted) == 1 {
			start = followLinks(g.tree, start)[0]
		}
		found := slices.DeleteFunc(slices.Clone(g.entries), func(name string) bool {
			folder := path.Dir(name)
			fits := folder == start || len(wanted) > 1 && strings.HasPrefix(folder, start) && strings.HasSuffix("/"+folder, end)
			return !fits || source.IsUnitFile(name) != (kind == "unit")
		})
		// A source that is known in part must not make templates of units that are planned where they lie.
		if len(wanted) > 1 && (len(found) > 1 || start+end == "") {
			found = slices.DeleteFunc(found, func(name string) bool { return !g.needsValues(name) })
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// needsValues reports whether a file fails without the values that a stack gives to its copy.
func (g *generator) needsValues(name string) bool {
	file := g.repo.File(name)
	if file == nil || g.exists(path.Join(path.Dir(name), valuesFile)) {
		return false
	}
	var optional []hcl.Range
	needs := false
	source.Expressions(file.Body, func(attribute *hclsyntax.Attribute) {
		_ = hclsyntax.VisitAll(attribute.Expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && (call.Name == "try" || call.Name == "can") {
				optional = append(optional, call.Range())
			}
			return nil
		})
		for _, reference := range attribute.Expr.Variables() {
			needs = needs || reference.RootName() == "values" && !slices.ContainsFunc(optional, reference.SourceRange().Overlaps)
		}
	})
	return needs
}
