package permissions

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

// forget mends a race by having Terraform drop the old grant from the state without destroying it.
func (a *analysis) forget(f *finding.Finding, in incident) {
	removed, keep := finding.Code("removed"), finding.Code("destroy = false")
	f.Advice = finding.Textf("Forget the old one instead, with a %s block that has %s.", removed, keep)
	old := in.removers[0].Address
	taken := map[*plan.Change]bool{}
	for _, change := range in.removers {
		taken[change] = true
	}
	// The block covers every instance of the old resource, so all of them must be fit to forget.
	block := a.graph.Node(old)
	whole := block.Block() == nil && block.Config() == nil
	for _, g := range a.grants {
		switch {
		case a.graph.Node(g.Address) != block:
		case !taken[g.Change]:
			whole = false
		case !g.Actions.Delete() || g.Deposed != "":
			f.Advice = finding.Textf("Apply again straight afterwards, or make this change in two steps.")
			return
		case !a.allWanted(g):
			f.Advice = finding.Textf("First take out whoever is to lose access, and apply. Then forget the old grant with a %s block that has %s.", removed, keep)
			return
		}
	}
	if !a.Plan.AtLeast(1, 7) || a.Plan.OpenTofu && !a.Plan.AtLeast(1, 10) {
		f.Advice = finding.Textf("Take the old one out of the state with %s before the apply.", finding.Code("state rm"))
		return
	}
	if a.Head == nil || a.Head.Top.Module.Broken || in.removals[0].doubtful {
		return
	}
	name, text := old.Block().String(), ""
	if !whole {
		// A removed block takes no instance key, so the instances first move to a name of their own.
		if name, text = a.setAside(in.removers); text == "" {
			return
		}
	}
	if slices.ContainsFunc(a.Head.Top.Module.Blocks("removed"), func(b *source.Block) bool {
		return b.Argument("from") != nil && !b.File.JSON && b.File.Text(b.Argument("from").Range()) == name
	}) {
		f.Stale, f.Advice = true, finding.Textf("The source already has a %s block for it. Plan again.", removed)
		return
	}
	text += fmt.Sprintf("# Another resource makes this grant now, and destroying this one would revoke it.\n"+
		"removed {\n  from = %s\n\n  lifecycle {\n    destroy = false\n  }\n}\n", name)
	if whole {
		a.addOtherWorkspaces(taken, old)
	}
	var err error
	f.Fix, err = verify.Fix(a.Review, &verify.Proposal{
		Title: "Forget the old grant instead of destroying it", Edits: []finding.Edit{a.appendToRoot(in.rewriters[0].Address, text)},
		Expect: verify.Expect{Forget: taken},
	})
	if err != nil {
		f.Withhold(err)
	}
}

// allWanted reports whether forgetting a grant leaves nobody with access that no resource gives.
func (a *analysis) allWanted(g *grant) bool {
	return !slices.ContainsFunc(g.before().grantEntries(), func(h grantEntry) bool { return len(a.accessIndex.wanted(h, exactEntry)) == 0 })
}

// addOtherWorkspaces adds the grants of the block that are fit to forget in the root's other plans, which get the same block.
func (a *analysis) addOtherWorkspaces(forgotten map[*plan.Change]bool, old addrs.Address) {
	for _, run := range a.RunsOf(a.Head.Home) {
		other := rule.Shared(run, analyse)
		for _, g := range other.grants {
			if run != a.Run && other.graph.Node(g.Address) == other.graph.Node(old) && g.Actions.Delete() && other.allWanted(g) {
				forgotten[g.Change] = true
			}
		}
	}
}

// setAside writes moved blocks from some instances to a resource that is not declared, and returns its name.
func (a *analysis) setAside(changes []*plan.Change) (name, blocks string) {
	spare := addrs.Address{Type: changes[0].Address.Type, Name: changes[0].Address.Name + "_forgotten"}
	if a.Head.Block(spare) != nil || slices.ContainsFunc(changes, func(change *plan.Change) bool {
		return change.Previous != nil || a.Head.Scope(change.Address.Module) == nil
	}) {
		return "", ""
	}
	name = spare.String()
	var text strings.Builder
	for i, address := range addressesOf(changes...) {
		fmt.Fprintf(&text, "moved {\n  from = %s\n  to   = %s[%d]\n}\n\n", address, name, i)
	}
	return name, text.String()
}

// appendToRoot adds text to the folder that was planned: to the file that leads to a resource, or else to a new one.
func (a *analysis) appendToRoot(near addrs.Address, text string) finding.Edit {
	block := a.Head.Top.Module.Block(addrs.PathOf(near)[0].Name)
	if block != nil && block.Editable() && path.Dir(block.File.Path) == a.Head.Home {
		return edit.Append(block.File, text)
	}
	return edit.AppendTo(a.HeadRepo, path.Join(a.Head.Home, "removed.tf"), text)
}
