package permissions

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// forget mends a race by having Terraform drop the old grant from the state without destroying it.
func (a *analysis) forget(f *finding.Finding, in incident) {
	removed, keep := finding.Code("removed"), finding.Code("destroy = false")
	f.Advice = finding.Textf("Forget the old one instead, with a %s block that has %s.", removed, keep)
	old := in.takers[0].Address
	taken := map[*plan.Change]bool{}
	for _, change := range in.takers {
		taken[change] = true
	}
	// The block covers every instance of the old resource, so all of them must be fit to forget.
	whole, block := a.Head.Block(old) == nil, a.graph.node(old)
	for _, g := range a.grants {
		switch {
		case a.graph.node(g.Address) != block:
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
		if name, text = a.setAside(in.takers); text == "" {
			return
		}
	}
	if slices.ContainsFunc(a.Head.Top.Module.Blocks("removed"), func(b *source.Block) bool {
		return b.Argument("from") != nil && !b.File.JSON && b.File.Text(b.Argument("from").Range()) == name
	}) {
		f.Stale, f.Advice = true, finding.Textf("The source already has a %s block for it. Plan again.", removed)
		return
	}
	if !a.peersAgree(old, whole) {
		return
	}
	text += fmt.Sprintf("\n# Another resource makes this grant now, and destroying this one would revoke it.\n"+
		"removed {\n  from = %s\n\n  lifecycle {\n    destroy = false\n  }\n}\n", name)
	if edit, ok := a.appendToRoot(in.rewriters[0].Address, text); ok {
		f.Fix = &finding.Fix{Title: "Forget the old grant instead of destroying it", Edits: []finding.Edit{edit}}
	}
}

// allWanted reports whether forgetting a grant leaves nobody with access that no resource gives.
func (a *analysis) allWanted(g *grant) bool {
	return !slices.ContainsFunc(g.before().holdings(), func(h holding) bool { return len(a.ledger.wanted(h, exactEntry)) == 0 })
}

// peersAgree reports whether the root's other plans, which get the same block, would not forget a grant that is to go.
func (a *analysis) peersAgree(old addrs.Address, whole bool) bool {
	for _, peer := range a.Peers {
		if peer.Plan.Root != a.Plan.Root {
			continue
		}
		other := analyse(&rule.Input{Plan: peer.Plan, Matches: peer.Matches})
		for _, g := range other.grants {
			if other.graph.node(g.Address) == other.graph.node(old) && (!whole || !g.Actions.Delete() || !other.allWanted(g)) {
				return false
			}
		}
	}
	return true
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
		fmt.Fprintf(&text, "\nmoved {\n  from = %s\n  to   = %s[%d]\n}\n", address, name, i)
	}
	return name, text.String()
}

// appendToRoot adds text to the root module: to the file that leads to a resource, or else to a new one.
func (a *analysis) appendToRoot(near addrs.Address, text string) (finding.Edit, bool) {
	block := a.Head.Top.Module.Resources[near.LocalName()]
	if len(near.Module) > 0 {
		block = a.Head.Top.Module.Calls[near.Module[0].Name]
	}
	if block != nil && block.Editable() {
		return appendTo(block.File, text), true
	}
	name := path.Join(a.Head.Dir, "removed.tf")
	if file := a.HeadRepo.File(name); file != nil {
		return appendTo(file, text), !file.Broken
	}
	return finding.Edit{File: name, Text: text}, true
}
