package permissions

import (
	"slices"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

// adviseAfterShift deals with losses in blocks that the fix of an index shift rewrites. Where that fix gives the grant
// and its object the same keys, this one is that fix and a trigger.
func (m *mender) adviseAfterShift(f *finding.Finding, r repair) {
	f.Advice = finding.Textf("Mend the %s first, which changes these addresses, and plan again for this fix.", finding.Code("index-shift"))
	if !r.isMendable() || r.grant.Module != r.object.Module || !m.Plan.AtLeast(1, 2) || len(m.HeadRepo.Units(r.grant.Module.Dir)) > 1 {
		return
	}
	text := r.object.Name() + "[each.key].id"
	for _, shift := range m.Earlier {
		if shift.Rule != "index-shift" || shift.Fix == nil || !m.countedAlike(r) || !m.keyedAlike(r, shift.Fix) {
			continue
		}
		edits, err := edit.Merge(shift.Fix, &finding.Fix{Edits: addTriggers(r.grant, []string{text})})
		if err == nil && m.claim(map[string]string{r.grant.Range.String(): text}) {
			f.Fix = &finding.Fix{Title: "Convert to for_each, and re-create the grant along with " + r.object.Name(), Edits: edits}
			f.Advice = finding.Textf("With the %s mended, add %s to the grant.",
				finding.Code("index-shift"), finding.Code("replace_triggered_by = ["+text+"]"))
		}
		return
	}
}

// countedAlike reports whether each lost grant has the index of its object, in a block that always reads that one.
func (m *mender) countedAlike(r repair) bool {
	return alwaysReads(r.grant, r.object.Name()+"[count.index]") && !slices.ContainsFunc(r.losses, func(l loss) bool {
		return l.old != l.heir || l.old.Address.Key != l.grant.Address.Key || l.old.Address.Module.String() != l.grant.Address.Module.String()
	}) && !slices.ContainsFunc(m.byBlock()[r.grant], func(grant *plan.Change) bool { return !m.Head.Agrees(grant) })
}

// keyedAlike reports whether, after a fix, the grant's block reads the object that has its own key.
func (m *mender) keyedAlike(r repair, fix *finding.Fix) bool {
	trial := m.try(r, fix.Edits)
	if trial == nil {
		return false
	}
	grant := trial.planned.Block(r.first.grant.Address)
	return grant != nil && alwaysReads(grant, r.object.Name()+"[each.key]")
}
