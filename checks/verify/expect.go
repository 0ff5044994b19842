package verify

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// Proposal is a fix that has yet to be judged.
type Proposal struct {
	Title string
	// Edits are of the head, and laid out as they are to be written.
	Edits []finding.Edit
	Expect
}

// Expect says what the edits are to change. With the zero value, nothing may.
// Addresses are those of the head's configuration.
type Expect struct {
	// Run, if set, is the plan that the fix is for.
	Run *rule.Run
	// AnyCaller reports whether the edits in a folder are right also for users that have no whole plan here.
	AnyCaller func(dir string) bool

	// Readdressed are the blocks that get another name or other keys, and Address says what an address becomes.
	Readdressed []*source.Block
	Address     func(*rule.Run, addrs.Path) addrs.Path
	// Saves takes old objects to the changes that would create them again.
	Saves map[*plan.Change]*plan.Change
	// Follow says where any other object of a readdressed block belongs, if not at its address.
	Follow func(*rule.Run, addrs.Path) addrs.Path
	// Restores is set if the edits put a list back as it was, so that what depends on its order goes back too.
	Restores bool
	// Forget are the objects to drop from the state and not destroy.
	Forget map[*plan.Change]bool
	// Imports takes changes that would create an object to the change, of any plan, that has it in its state.
	// Each gets a new import block, and no other change does.
	Imports map[*plan.Change]*plan.Change

	// Recreate are the objects that the next plan must replace, and MayRecreate says which others it may.
	Recreate    []*plan.Change
	MayRecreate func(*rule.Run, *plan.Change) bool
	// Follows are the objects that Terraform replaces by itself once those in Recreate are. A trigger may name either kind.
	Follows []*plan.Change
	// Predicted gives an object's value as the apply will see it. An argument that becomes unknown must come back the same.
	Predicted func(*rule.Run, source.Object) cty.Value
	// MayChange reports whether an attribute, and whatever is made from it, is meant to get another value.
	MayChange func(block *source.Block, attribute *hclsyntax.Attribute) bool
	// Holds is a further test of each plan's edited source.
	Holds func(*rule.Run, *source.Root) error
}

// AllCallers is the AnyCaller of edits that are right wherever they are.
func AllCallers(string) bool { return true }

// expectation is what several proposals expect together.
type expectation struct {
	restores           bool
	all                []*Expect
	addresses, follows []func(*rule.Run, addrs.Path) addrs.Path
	mayChange          []func(*source.Block, *hclsyntax.Attribute) bool
	mayRecreate        []func(*rule.Run, *plan.Change) bool
	predicted          func(*rule.Run, source.Object) cty.Value
	readdressed        map[hcl.Range]bool
	saves, imports     map[*plan.Change]*plan.Change
	// importTargets are the addresses of imports, in whichever root.
	importTargets map[string]bool
	// hadImports remembers the import blocks of files in the head.
	hadImports               map[*source.File]map[string]bool
	filled, forget, recreate map[*plan.Change]bool
	following                map[*plan.Change]bool
}

func combine(expects ...*Expect) *expectation {
	e := &expectation{
		all: expects, readdressed: map[hcl.Range]bool{}, saves: map[*plan.Change]*plan.Change{},
		filled: map[*plan.Change]bool{}, forget: map[*plan.Change]bool{}, recreate: map[*plan.Change]bool{},
		imports: map[*plan.Change]*plan.Change{}, importTargets: map[string]bool{}, hadImports: map[*source.File]map[string]bool{},
		following: map[*plan.Change]bool{},
	}
	for _, each := range expects {
		for _, block := range each.Readdressed {
			e.readdressed[block.Range] = true
		}
		for old, next := range each.Saves {
			e.saves[old], e.filled[next] = next, true
		}
		for _, change := range each.Recreate {
			e.recreate[change] = true
		}
		for _, change := range each.Follows {
			e.following[change] = true
		}
		e.restores = e.restores || each.Restores
		for next, old := range each.Imports {
			e.imports[next], e.importTargets[next.Address.String()] = old, true
		}
		maps.Copy(e.forget, each.Forget)
		if each.Address != nil {
			e.addresses = append(e.addresses, each.Address)
		}
		if each.Follow != nil {
			e.follows = append(e.follows, each.Follow)
		}
		if each.MayChange != nil {
			e.mayChange = append(e.mayChange, each.MayChange)
		}
		if each.MayRecreate != nil {
			e.mayRecreate = append(e.mayRecreate, each.MayRecreate)
		}
		if each.Predicted != nil {
			e.predicted = each.Predicted
		}
	}
	return e
}

// address returns what an address of the head becomes.
func (e *expectation) address(run *rule.Run, at addrs.Path) addrs.Path {
	return stepwise(run, at, e.addresses)
}

// stepwise applies functions that each change other steps of an address of the head.
func stepwise(run *rule.Run, at addrs.Path, changes []func(*rule.Run, addrs.Path) addrs.Path) addrs.Path {
	if len(changes) == 1 {
		return changes[0](run, at)
	}
	result := slices.Clone(at)
	for _, change := range changes {
		changed := change(run, at)
		if len(changed) != len(at) {
			return changed
		}
		for i, step := range changed {
			if step != at[i] {
				result[i] = step
			}
		}
	}
	return result
}

// passes reports whether an address lies in a block that is readdressed.
func (e *expectation) passes(run *rule.Run, at addrs.Path) bool {
	return len(e.readdressed) > 0 && slices.ContainsFunc(run.Head.Blocks(at), func(block *source.Block) bool { return e.readdressed[block.Range] })
}

func (e *expectation) allowsChange(block *source.Block, attribute *hclsyntax.Attribute) bool {
	return slices.ContainsFunc(e.mayChange, func(may func(*source.Block, *hclsyntax.Attribute) bool) bool { return may(block, attribute) })
}

// allowsRecreation reports whether the next plan may replace an object. One that this plan creates loses nothing.
func (e *expectation) allowsRecreation(run *rule.Run, change *plan.Change) bool {
	return e.recreate[change] || change.Creates() ||
		slices.ContainsFunc(e.mayRecreate, func(may func(*rule.Run, *plan.Change) bool) bool { return may(run, change) })
}

// concerns reports whether the fix is about the change's object or its address.
func (e *expectation) concerns(run *rule.Run, change *plan.Change) bool {
	return e.saves[change] != nil || e.filled[change] || e.forget[change] || e.imports[change] != nil || e.recreate[change] ||
		len(e.readdressed) > 0 && e.passes(run, addrs.PathOf(change.Address))
}

func (e *expectation) movesObjects() bool {
	return len(e.saves)+len(e.readdressed)+len(e.forget)+len(e.imports) > 0
}
