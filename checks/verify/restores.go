package verify

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/plan/pack"
	"steadyplan/checks/source"
)

// restores reports whether an argument differs from the plan's only because a list has its old order again:
// it has the same elements, or the value that the state has, or belongs to an instance that is new anyway.
func (p *place) restores(was, is *hclsyntax.Attribute) bool {
	if !p.expect.restores || !p.sameText(was.Expr, is.Expr) && p.block.was.Syntax.Type != "module" {
		return false
	}
	if p.block.was.Syntax.Type == "output" {
		// What reads a called module's output is compared itself. What reads the root's is not here.
		return p.parent != nil
	}
	if p.hasSameElements(was.Expr, is.Expr) {
		return true
	}
	change := p.run.ChangeAt(p.path)
	if change == nil || p.block.was.Syntax.Type != "resource" {
		return false
	}
	holder := p.run.ChangeAt(p.expect.address(p.run, p.path))
	if holder == nil || !holder.InState() {
		// A single object that picks an entry by its position would get another.
		return p.path.Keyed()
	}
	_, after := p.sides(planned)
	value, _ := after.eval(is.Expr)
	return p.block.was.Arguments[was.Name] == was && source.Compare(source.FromPlan(holder.Before.Attr(was.Name)), value) == source.Equal
}

func (p *place) hasSameElements(was, is hclsyntax.Expression) bool {
	before, after := p.sides(placeholders)
	elements := func(s side, expr hclsyntax.Expression) []string {
		value, _ := s.eval(expr)
		value, _ = source.Unmark(value)
		if kind := value.Type(); !value.IsWhollyKnown() || value.IsNull() || !kind.IsListType() && !kind.IsTupleType() {
			return nil
		}
		var texts []string
		for _, element := range value.AsValueSlice() {
			texts = append(texts, element.GoString())
		}
		return slices.Sorted(slices.Values(texts))
	}
	old := elements(before, was)
	return old != nil && slices.Equal(old, elements(after, is))
}

var assignedName = regexp.MustCompile(`([\w-]+)"?\s*[=:]\s*("|<<)?`)

// checkSecrets fails if a list is rewritten in a tfvars or Terragrunt file that sets a secret, which the patch could show.
func (t *trial) checkSecrets() error {
	for _, name := range t.draft.Files() {
		if !t.expect.restores || source.IsConfig(name) {
			continue
		}
		text, _ := t.review.HeadRepo.Read(name) // A new file has nothing.
		for _, found := range assignedName.FindAllStringSubmatch(string(text), -1) {
			variable := t.run.Head.Top.Module.Variables[found[1]]
			if found[2] != "" && pack.NamesSecret(found[1]) ||
				variable != nil && (source.IsTrue(variable.Argument("sensitive")) || source.IsTrue(variable.Argument("ephemeral"))) {
				return fmt.Errorf("%s sets a secret, which the patch could show", name)
			}
		}
	}
	return nil
}
