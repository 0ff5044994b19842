package permissions

import (
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

// fixer finds the edits that bring lost grants back within the one apply.
type fixer struct {
	*analysis
	// causes holds, for each grant that is surely lost, the objects that it is lost with.
	causes    map[*plan.Change][]*plan.Change
	proposals []*proposal
	// shifting holds the blocks that the fix of an index shift rewrites.
	shifting map[graph.Node]bool
	// claimed holds the new names and settings that proposals bring in, with their text.
	claimed map[string]string
	// refusal is the judge's answer to the last edits that were tried for a repair.
	refusal error
}

// proposal is the fix of one finding, before it is laid out together with the others.
type proposal struct {
	lossGroup
	finding *finding.Finding
	title   string
	advice  finding.Text
	edits   []finding.Edit
	// trigger goes into the replace_triggered_by of block.
	trigger string
	block   *source.Block
	// present is set when the source has the fix already, though the plan does not.
	present bool
	// particular is set when the fix holds only for the uses of the module that have a plan here.
	particular bool
	// rewritten is the attribute that is to get another value, or the block that holds it.
	rewritten hcl.Range
}

// lossGroup is the losses of one grant block with the objects of one other block.
type lossGroup struct {
	losses        []loss
	first         loss
	grant, object *source.Block
}

func (r lossGroup) title() string { return "Re-create the grant along with " + r.object.Name() }

func (r lossGroup) isMendable() bool {
	return r.grant != nil && r.object != nil && r.grant.Editable() &&
		!slices.ContainsFunc(r.losses, func(l loss) bool { return l.doubtful || !l.successor.After.Attr("id").IsUnknown() })
}

func newFixer(a *analysis) *fixer {
	losses := a.losses()
	m := &fixer{analysis: a, causes: map[*plan.Change][]*plan.Change{}, shifting: map[graph.Node]bool{}, claimed: map[string]string{}}
	for _, l := range losses {
		if !l.doubtful {
			m.causes[l.grant.Change] = append(m.causes[l.grant.Change], l.old)
		}
	}
	for _, pair := range a.Matches.Pairs {
		if pair.Shifted && len(losses) > 0 {
			m.shifting[a.graph.Node(pair.Old.Address)] = true
		}
	}
	return m
}

// mend returns the findings of some groups of losses, with their advice and fixes.
func (m *fixer) mend(findings []finding.Finding, groups [][]loss) []finding.Finding {
	findings = slices.Clone(findings)
	for i, group := range groups {
		m.advise(&findings[i], group)
	}
	m.finish()
	return findings
}

// advise says what to do about some losses. Their fix, if there is one, is set by finish.
func (m *fixer) advise(f *finding.Finding, losses []loss) {
	first := losses[0]
	grant, object := m.graph.Node(first.grant.Address), m.graph.Node(first.successor.Address)
	r := lossGroup{losses: losses, first: first, grant: grant.Block(), object: object.Block()}
	inline := first.grant.row.Inline != ""
	unreplaceable := verify.Replace(m.Run, first.grant.Change)
	circular, _ := m.graph.DependsOn(object, grant)
	switch {
	case f.SavedBy != nil:
		f.Advice = finding.Textf("Keep the object with a %s block, and its grants stay too.", finding.Code("moved"))
		return
	case !inline && errors.Is(unreplaceable, verify.ErrProtected):
		f.Advice = finding.Textf("The grant has %s, so apply again straight afterwards.", finding.Code("prevent_destroy"))
		return
	case !inline && unreplaceable != nil:
		f.Advice = finding.Textf("Apply again straight afterwards. Do not replace the grant: under %s its delete would run last.",
			finding.Code("create_before_destroy"))
		return
	case slices.ContainsFunc(losses, isVital):
		f.Advice = finding.Textf("Apply again straight afterwards. Do not replace the grant: its delete could lock the apply itself out.")
		return
	case circular:
		f.Advice = finding.Textf("The object waits for the grant, so the grant cannot follow it. Apply again straight afterwards.")
		return
	case m.shifting[grant] || m.shifting[object]:
		m.adviseAfterShift(f, r)
		return
	}
	m.refusal = nil
	if p := m.propose(r); p != nil {
		if f.Advice, f.Stale = p.advice, p.present; p.present {
			f.Advice = finding.Textf("The source already re-creates the grant, but the plan does not. Plan again.")
			return
		}
		p.finding, p.lossGroup, m.proposals = f, r, append(m.proposals, p)
		m.graph.Assume(grant, object)
		return
	}
	if m.adviseByHand(f, r); m.refusal != nil {
		f.Withhold(m.refusal)
	}
}

func (m *fixer) propose(r lossGroup) *proposal {
	if !r.isMendable() {
		return nil
	}
	if r.first.grant.row.Inline != "" {
		return m.nameInSid(r)
	}
	reference, lasting := m.reference(r)
	if !m.Plan.AtLeast(1, 2) {
		reference = ""
	}
	if reference != "" && (lasting || hasTrigger(r.grant, reference+".id")) {
		return trigger(r, reference+".id")
	}
	// A trigger that holds for this one use reads better than a map of names, but a changed reference holds for all.
	byTrigger := reference != "" && m.isOnlyUse(r)
	if p := m.carry(r, !byTrigger); p != nil {
		return p
	}
	if byTrigger {
		p := trigger(r, reference+".id")
		p.particular = true
		return p
	}
	return m.throughForceNewArgument(r)
}

// isVital reports whether replacing the grant takes away, for a moment, what the apply may need to create it again.
func isVital(l loss) bool {
	vital := l.grant.row.Vital
	return l.objectRef.Principal && slices.ContainsFunc(l.grant.before().entries, func(e entry) bool {
		return slices.Contains(vital, "*") || slices.Contains(vital, e.role.text)
	})
}

func (m *fixer) adviseByHand(f *finding.Finding, r lossGroup) {
	if r.first.grant.row.Inline != "" {
		f.Advice = finding.Textf("Put the principal's %s into the statement's %s, so that the policy is really written again.",
			finding.Code("unique_id"), finding.Code("Sid"))
		return
	}
	if waits, sure := m.graph.DependsOn(m.graph.Node(r.first.grant.Address), m.graph.Node(r.first.successor.Address)); sure && !waits {
		f.Advice = finding.Textf("Make the grant refer to the object's %s, or apply again straight afterwards.", finding.Code("id"))
		return
	}
	for _, address := range distinct(r.losses, func(l loss) string { return l.grant.Address.String() }) {
		f.Flags = append(f.Flags, replaceFlag(address))
	}
	f.Advice = finding.Textf("Re-create the grant in the same apply: plan with its %s flag.", finding.Code("-replace"))
	if m.Head != nil && (r.grant == nil || r.grant.File.ReadOnly) {
		f.Advice = finding.Sentences(finding.Textf("The grant is in a module that this repository cannot edit."), f.Advice)
	}
}

// claim reserves something that only one proposal can define, such as an argument's name. Equal texts can share it.
func (m *fixer) claim(texts map[string]string) bool {
	for what, text := range texts {
		if other, taken := m.claimed[what]; taken && other != text {
			return false
		}
	}
	for what, text := range texts {
		m.claimed[what] = text
	}
	return true
}
