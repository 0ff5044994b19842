package permissions

import (
	"slices"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

// adviseAfterShift deals with losses in blocks that the fix of an index shift rewrites. Where that fix gives the grant
// and its object the same keys, this one is that fix and a trigger.
func (m *fixer) adviseAfterShift(f *finding.Finding, r lossGroup) {
	f.Advice = finding.Textf("Mend the %s first, which changes these addresses, and plan again for this fix.", finding.Code("index-shift"))
	f.Withheld = "the fix of an index shift changes these addresses first"
	if !r.isMendable() || len(m.parentsOf(r.losses)) > 0 || r.grant.Module != r.object.Module || !m.Plan.AtLeast(1, 2) {
		return
	}
	text := r.object.Name() + "[each.key].id"
	for _, shift := range m.Findings {
		if shift.Rule != "index-shift" || shift.Fix == nil || !m.countedAlike(r) || !m.keyedAlike(r, shift.Fix) {
			continue
		}
		fix, err := verify.Join(m.Review, "Convert to for_each, and re-create the "+r.noun()+" along with "+r.object.Name(),
			[]*finding.Fix{shift.Fix}, &verify.Proposal{Edits: addTriggers(r.grant, []string{text}), Expect: m.expect(r)})
		if err == nil && m.claim(map[string]string{r.grant.Range.String(): text}) {
			f.Fix, f.Withheld = fix, ""
			f.Advice = finding.Textf("With the %s mended, add %s to the %s.",
				finding.Code("index-shift"), finding.Code("replace_triggered_by = ["+text+"]"), r.noun())
		}
		return
	}
}

// countedAlike reports whether each lost grant has the index of its object, in a block that always reads that one.
func (m *fixer) countedAlike(r lossGroup) bool {
	return alwaysReads(r.grant, r.object.Name()+"[count.index]") && !slices.ContainsFunc(r.losses, func(l loss) bool {
		return l.old != l.successor || l.old.Address.Key != l.grant.Address.Key || l.old.Address.Module.String() != l.grant.Address.Module.String()
	}) && !slices.ContainsFunc(m.byBlock()[r.grant], func(grant *plan.Change) bool { return !m.Head.Agrees(grant) })
}

// keyedAlike reports whether, after a fix, the grant's block reads the object that has its own key.
func (m *fixer) keyedAlike(r lossGroup, fix *finding.Fix) bool {
	draft, err := edit.New(m.HeadRepo).With(fix.Edits)
	if err != nil {
		return false
	}
	grant := m.Head.With(draft.Repo, source.Options{}).Block(r.first.grant.Address)
	return grant != nil && alwaysReads(grant, r.object.Name()+"[each.key]")
}
