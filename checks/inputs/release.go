package inputs

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/upgrade"
)

// InterfaceChanges returns, a sentence each, what breaks the callers of the module under review, and what is new for them.
func InterfaceChanges(in *rule.Run) (broken, added []finding.Text) {
	c := changeOf(in, in.Plan.Root)
	if c.base == nil {
		return nil, []finding.Text{finding.Textf("The module is new.")}
	}
	for _, b := range c.breaks() {
		broken = append(broken, b.sentence())
	}
	for _, variable := range c.head.Blocks("variable") {
		old := c.base.Variables[variable.Name()]
		switch {
		case old == nil && variable.Arguments["default"] != nil:
			added = append(added, finding.Textf("The optional variable %s is new.", code(variable.Name())))
		case old != nil:
			if attribute := newAttribute(constraint(old), constraint(variable)); attribute != "" {
				added = append(added, finding.Textf("The variable %s has the new attribute %s.", code(variable.Name()), code(attribute)))
			}
		}
	}
	for _, output := range c.head.Blocks("output") {
		if c.base.Outputs[output.Name()] == nil {
			added = append(added, finding.Textf("The output %s is new.", code(output.Name())))
		}
	}
	return broken, added
}

// newAttribute names the first attribute that only the new type has, or returns "".
func newAttribute(old, now cty.Type) string {
	if old.IsCollectionType() && now.IsCollectionType() {
		return newAttribute(old.ElementType(), now.ElementType())
	}
	if !old.IsObjectType() || !now.IsObjectType() {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(now.AttributeTypes())) {
		if !old.HasAttribute(name) {
			return name
		}
		if inner := newAttribute(old.AttributeType(name), now.AttributeType(name)); inner != "" {
			return name + "." + inner
		}
	}
	return ""
}

// guide collects the moved blocks that a module's users must write themselves.
type guide struct{ entries []guideEntry }

type guideEntry struct{ subject, block string }

func newGuide(*rule.Run) *guide { return &guide{} }

func (g *guide) add(subject string, loss *upgrade.Loss) {
	const mostExamples = 2
	for _, move := range loss.Moves[:min(len(loss.Moves), mostExamples)] {
		g.entries = append(g.entries, guideEntry{subject, "moved {\n  from = " + asUserWrites(move.From) + "\n  to   = " + asUserWrites(move.To) + "\n}\n"})
	}
}

func asUserWrites(at addrs.Path) string { return "module.NAME." + at.String() }

// UpgradeGuide returns HCL for the upgrade guide of the module under review, or "". The findings must have been mended.
// It leaves out the subjects that have a fix, which a module below this one may have found.
func UpgradeGuide(in *rule.Run, fixed map[string]bool) string {
	var blocks []string
	for _, entry := range rule.Shared(in, newGuide).entries {
		if !fixed[entry.subject] {
			blocks = append(blocks, entry.block)
		}
	}
	if len(blocks) == 0 {
		return ""
	}
	return "# Before you apply this version, add a block like these beside your call of the module,\n" +
		"# for each instance that terraform state list shows. NAME is your call's name. The keys\n" +
		"# here are examples: a plan without the blocks shows your old and new ones.\n" + strings.Join(blocks, "\n")
}
