package inputs

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/finding"
	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

func findBreakingChanges(in *rule.Run) []finding.Finding {
	if in.HeadRepo == nil || in.BaseRepo == nil {
		return nil
	}
	var findings []finding.Finding
	for _, dir := range foldersToCompare(in) {
		change := moduleChange{repo: in.HeadRepo, head: in.HeadRepo.Module(dir), base: in.BaseRepo.Module(dir)}
		if change.head == nil || change.base == nil || change.head.Broken || change.base.Broken {
			continue
		}
		// Finding the callers means parsing the repository, so it waits until there is something to say.
		if breaks := change.breaks(in.BaseRepo); len(breaks) > 0 && isModule(change.head, in) {
			for _, b := range breaks {
				findings = append(findings, change.describe(b))
			}
		}
	}
	return findings
}

// foldersToCompare returns those that the plan's root uses. The first plan also takes the changed ones that no plan uses.
func foldersToCompare(in *rule.Run) []string {
	own := slices.Clone(in.Folders)
	if in.Runs[0] != in {
		return own
	}
	used := map[string]bool{}
	for _, run := range in.Runs {
		for _, dir := range run.Folders {
			used[dir] = true
		}
	}
	for _, dir := range in.HeadRepo.Dirs() {
		if !used[dir] && in.HeadRepo.Changed(in.BaseRepo, dir) {
			own = append(own, dir)
		}
	}
	return own
}

// isModule tells a module from a root, whose variables have no callers to break.
func isModule(module *source.Module, in *rule.Run) bool {
	if len(in.HeadRepo.Callers(module.Dir)) > 0 {
		return true
	}
	planned := slices.ContainsFunc(in.Runs, func(run *rule.Run) bool { return run.Plan.Root == module.Dir })
	// When the plan's root is unclear, any folder could be it.
	return !planned && in.Plan.Root != "" && !hasRootSigns(module, in.HeadRepo)
}

func hasRootSigns(module *source.Module, repo *source.Repo) bool {
	if len(module.Blocks("provider")) > 0 || repo.File(path.Join(module.Dir, "terraform.tfvars")) != nil {
		return true
	}
	return slices.ContainsFunc(module.Blocks("terraform"), func(settings *source.Block) bool {
		return len(settings.Nested("backend"))+len(settings.Nested("cloud")) > 0
	})
}

// moduleChange is one module before and after the change.
type moduleChange struct {
	repo       *source.Repo
	head, base *source.Module
}

// breakage is one change to a module's interface that a caller can fail on.
type breakage struct {
	// block is the variable or output, from the base if it is gone.
	block *source.Block
	// what completes the sentence "The variable x …".
	what finding.Text
	// instead is the compatible way to make the change.
	instead finding.Text
	breaks  func(call *source.Block) bool
}

func (c moduleChange) breaks(baseRepo *source.Repo) []breakage {
	var found []breakage
	for _, old := range c.base.Blocks("variable") {
		if c.head.Variables[old.Name()] == nil {
			found = append(found, breakage{
				block: old, what: removal(old, c.base.Variables, c.head.Variables), instead: finding.Textf("keep it and mark it deprecated"),
				breaks: func(call *source.Block) bool { return call.Arguments[old.Name()] != nil },
			})
		}
	}
	for _, variable := range c.head.Blocks("variable") {
		old := c.base.Variables[variable.Name()]
		if old != nil && sameText(c.repo, variable.Range, baseRepo, old.Range) && !variable.Overridden && !old.Overridden {
			continue
		}
		if b, ok := c.variableBreak(old, variable); ok {
			found = append(found, b)
		}
	}
	for _, old := range c.base.Blocks("output") {
		if c.head.Outputs[old.Name()] == nil {
			found = append(found, breakage{
				block: old, what: removal(old, c.base.Outputs, c.head.Outputs), instead: finding.Textf("keep it and mark it deprecated"),
				breaks: func(call *source.Block) bool { return readsOutput(call, old.Name()) },
			})
		}
	}
	return found
}

func removal(old *source.Block, before, now map[string]*source.Block) finding.Text {
	added := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(name string) bool { return before[name] != nil })
	if successor := shape.Closest(old.Name(), added); successor != "" {
		return finding.Textf("is renamed to %s", code(successor))
	}
	return finding.Textf("is removed")
}

func (c moduleChange) variableBreak(old, variable *source.Block) (breakage, bool) {
	b := breakage{block: variable, breaks: func(call *source.Block) bool { return c.rejects(variable, call) }}
	required := variable.Arguments["default"] == nil
	if old == nil {
		b.what, b.instead = finding.Textf("is new and has no default"), finding.Textf("give it a default")
		return b, required
	}
	if b.what = narrowing(constraint(old), constraint(variable), ""); b.what != nil {
		b.instead = finding.Textf("add a second variable with the new type")
		return b, true
	}
	if old.Arguments["default"] != nil && required {
		b.what, b.instead = finding.Textf("loses its default and must now be set"), finding.Textf("keep the default")
		return b, true
	}
	b.what, b.instead = finding.Textf("no longer takes %s", code("null")), finding.Textf("give it a default, which %s then stands for", code("null"))
	return b, required && refusesNull(variable) && !refusesNull(old) && slices.ContainsFunc(c.repo.Callers(c.head.Dir), b.breaks)
}

func refusesNull(variable *source.Block) bool {
	return source.Literal(variable.Argument("nullable")).RawEquals(cty.False)
}

func (c moduleChange) describe(b breakage) finding.Finding {
	kind, name := b.block.Syntax.Type, b.block.Name()
	result := finding.Finding{
		Location: c.locate(b.block), Subject: c.head.Dir + ": " + kind + " " + name,
		Summary: finding.Textf("The %s %s of %s %s, which is a breaking change.", kind, code(name), code(c.head.Dir), b.what),
		Advice:  finding.Textf("If the module is used elsewhere, release this as a major version, or %s.", b.instead),
	}
	var broken []string
	callers := c.repo.Callers(c.head.Dir)
	for _, call := range callers {
		if b.breaks(call) {
			broken = append(broken, string(place(call.Range)))
			result.Causes = append(result.Causes, rule.At(call.Syntax.DefRange()))
		}
	}
	switch {
	case len(broken) > 0:
		result.Detail = finding.Textf("In this repository it breaks the %s at %s.", finding.Plural(len(broken), "call", "calls"), finding.Names(broken, mostNames))
	case len(callers) > 0:
		result.Detail = finding.Textf("No call in this repository was found to break.")
	default:
		result.Detail = finding.Textf("Nothing in this repository calls the module.")
	}
	return result
}

// locate points at a block of the head, or at where a removed one was.
func (c moduleChange) locate(block *source.Block) finding.Location {
	if block.Module == c.head {
		return rule.At(block.Syntax.DefRange())
	}
	line := 1
	if file := c.repo.File(block.File.Path); file != nil {
		line = max(1, min(block.Range.Start.Line, 1+bytes.Count(bytes.TrimSuffix(file.Bytes, []byte("\n")), []byte("\n"))))
	}
	return finding.Location{File: block.File.Path, Line: line, EndLine: line}
}
