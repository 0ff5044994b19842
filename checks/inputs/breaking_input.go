package inputs

import (
	"bytes"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/finding"
	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/upgrade"
)

func findBreakingChanges(in *rule.Run) []finding.Finding {
	if in.HeadRepo == nil || in.BaseRepo == nil {
		return nil
	}
	var findings []finding.Finding
	for _, dir := range foldersToCompare(in) {
		// Finding the callers means parsing the repository, so it waits until there is something to say.
		change := changeOf(in, dir)
		if breaks := change.breaks(); len(breaks) > 0 && isModule(dir, in) {
			findings = append(findings, change.report(breaks, in)...)
		}
	}
	return findings
}

// report gives one finding for a module that may have other users. Of a local one, it speaks only where a call breaks.
func (c moduleChange) report(breaks []breakage, in *rule.Run) []finding.Finding {
	dir := c.head.Dir
	if in.Roles[dir] == upgrade.Published || len(c.repo.Callers(dir)) == 0 && in.Roles == nil || !c.repo.OnlyCalled(dir) {
		return []finding.Finding{c.describe(breaks...)}
	}
	var findings []finding.Finding
	for _, b := range breaks {
		if slices.ContainsFunc(c.repo.Callers(dir), b.breaks) {
			findings = append(findings, c.describe(b))
		}
	}
	if len(findings) == 0 && in.Roles == nil && upgrade.StandsAlone(c.repo, dir) {
		unsure := c.describe(breaks...)
		unsure.Severity = finding.Notice
		unsure.Advice = finding.Sentences(unsure.Advice, finding.Textf("If no module here is used elsewhere, put %s in the config.", code("modules: []")))
		return []finding.Finding{unsure}
	}
	return findings
}

// foldersToCompare returns those that the plan's root uses. The first plan also takes the changed ones that no plan uses.
// A module that is reviewed by itself is left to that review.
func foldersToCompare(in *rule.Run) []string {
	if in.NoPlan {
		return []string{in.Plan.Root}
	}
	used := map[string]bool{}
	for _, run := range in.Modules {
		used[run.Plan.Root] = true
	}
	own := slices.DeleteFunc(slices.Clone(in.Folders), func(dir string) bool { return used[dir] })
	if in.Runs[0] != in {
		return own
	}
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
func isModule(dir string, in *rule.Run) bool {
	if in.Roles.Shipped(dir) || len(in.HeadRepo.Callers(dir)) > 0 {
		return true
	}
	planned := slices.ContainsFunc(in.Runs, func(run *rule.Run) bool { return run.Plan.Root == dir })
	// When the plan's root is unclear, any folder could be it.
	return !planned && in.Plan.Root != "" && !upgrade.HasRootSigns(in.HeadRepo, dir)
}

func hasRootSigns(module *source.Module, repo *source.Repo) bool {
	return upgrade.HasRootSigns(repo, module.Dir)
}

// moduleChange is one module before and after the change.
type moduleChange struct {
	repo, baseRepo *source.Repo
	head, base     *source.Module
}

func changeOf(in *rule.Run, dir string) moduleChange {
	return moduleChange{repo: in.HeadRepo, baseRepo: in.BaseRepo, head: in.HeadRepo.Module(dir), base: in.BaseRepo.Module(dir)}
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

func (c moduleChange) breaks() []breakage {
	if c.head == nil || c.base == nil || c.head.Broken || c.base.Broken || !c.repo.Changed(c.baseRepo, c.head.Dir) {
		return nil
	}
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
		if b, ok := c.variableBreak(old, variable); ok {
			found = append(found, b)
		} else if b, ok := c.validationBreak(old, variable); ok {
			found = append(found, b)
		}
	}
	for _, old := range c.base.Blocks("output") {
		if c.head.Outputs[old.Name()] == nil {
			found = append(found, breakage{
				block: old, what: removal(old, c.base.Outputs, c.head.Outputs), instead: finding.Textf("keep it and mark it deprecated"),
				breaks: func(call *source.Block) bool { return len(outputUses(call, old.Name())) > 0 },
			})
		} else if now := c.head.Outputs[old.Name()]; isSensitive(now) && !isSensitive(old) {
			found = append(found, breakage{
				block: now, what: finding.Textf("becomes sensitive"), instead: finding.Textf("put the secret in an output of its own"),
				breaks: func(call *source.Block) bool {
					return slices.ContainsFunc(outputUses(call, old.Name()), refusesSensitive)
				},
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
	if b.what = narrowing(constraint(old), constraint(variable), ""); b.what != nil && !spellsOutType(old, variable) {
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

// spellsOutType reports whether a variable with no type gets that of its default, a bool, number or string.
func spellsOutType(old, variable *source.Block) bool {
	fallback := source.Literal(old.Argument("default")).Type()
	return old.Arguments["type"] == nil && fallback.IsPrimitiveType() && fallback == constraint(variable)
}

func isSensitive(block *source.Block) bool { return source.IsTrue(block.Argument("sensitive")) }

// refusesSensitive reports whether Terraform fails on a sensitive value there: in for_each, or in a root's plain output.
func refusesSensitive(u use) bool {
	return !calls(u.parent(), "nonsensitive") &&
		(u.block.Syntax.Type == "output" && !isSensitive(u.block) || len(u.nesting) == 0 && u.attribute.Name == "for_each")
}

func refusesNull(variable *source.Block) bool {
	return source.Literal(variable.Argument("nullable")).RawEquals(cty.False)
}

// mostBreaks is how many changes one finding lists.
const mostBreaks = 20

func (b breakage) sentence() finding.Text {
	return finding.Textf("The %s %s %s.", b.block.Syntax.Type, code(b.block.Name()), b.what)
}

func (c moduleChange) describe(breaks ...breakage) finding.Finding {
	b := breaks[0]
	kind, name := b.block.Syntax.Type, b.block.Name()
	result := finding.Finding{
		Location: locate(c.repo, b.block), Subject: c.head.Dir + ": " + kind + " " + name,
		Summary: finding.Textf("The %s %s of %s %s, which is a breaking change.", kind, code(name), moduleName(c.head.Dir), b.what),
		Advice:  finding.Textf("If the module is used elsewhere, release this as a major version, or %s.", b.instead),
	}
	var list finding.Text
	if len(breaks) > 1 {
		result.Summary = finding.Textf("The inputs and outputs of %s have %d breaking changes.", moduleName(c.head.Dir), len(breaks))
		result.Advice = finding.Textf("If the module is used elsewhere, release this as a major version, or keep the old forms beside the new.")
		for _, other := range breaks[1:] {
			result.Subject += ", " + other.block.Syntax.Type + " " + other.block.Name()
		}
		for _, each := range breaks[:min(len(breaks), mostBreaks)] {
			list, result.Causes = finding.Sentences(list, each.sentence()), append(result.Causes, locate(c.repo, each.block))
		}
		if more := len(breaks) - mostBreaks; more > 0 {
			list = finding.Sentences(list, finding.Textf("And %d more.", more))
		}
	}
	var broken []string
	callers := c.repo.Callers(c.head.Dir)
	for _, call := range callers {
		if slices.ContainsFunc(breaks, func(b breakage) bool { return b.breaks(call) }) {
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
	result.Detail = finding.Sentences(list, result.Detail)
	return result
}

// locate points at a block of the head, or at where a removed one was.
func locate(head *source.Repo, block *source.Block) finding.Location {
	if block.File == head.File(block.File.Path) {
		return rule.At(block.Syntax.DefRange())
	}
	line := 1
	if file := head.File(block.File.Path); file != nil {
		line = max(1, min(block.Range.Start.Line, 1+bytes.Count(bytes.TrimSuffix(file.Bytes, []byte("\n")), []byte("\n"))))
	}
	return finding.Location{File: block.File.Path, Line: line, EndLine: line}
}

func moduleName(dir string) finding.Text {
	if dir == "." {
		return finding.Textf("the top-level module")
	}
	return finding.Textf("%s", code(dir))
}
