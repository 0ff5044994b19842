package permissions

import (
	"errors"
	"fmt"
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
	// mended holds the proposal for each lost object that has one, and stuck why one cannot be re-created at all.
	mended map[*plan.Change]*proposal
	stuck  map[*plan.Change]error
	// needs holds the lost parents of each lost object.
	needs map[*plan.Change][]*plan.Change
	// unordered holds the lost objects that do not wait for a parent as the source stands, before any fix.
	unordered map[*plan.Change]bool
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
	// follows is set when there is nothing to edit, since the fix of a lost parent does it all.
	follows bool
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

func (r lossGroup) noun() string { return r.first.grant.noun() }

func (r lossGroup) title() string {
	return "Re-create the " + r.noun() + " along with " + r.object.Name()
}

func (r lossGroup) isMendable() bool { return r.obstacle() == nil && r.grant.Editable() }

// obstacle says why no edit can be tried, or is nil.
func (r lossGroup) obstacle() error {
	switch {
	case r.first.doubtful:
		return errors.New("the loss is not certain")
	case r.first.cause().objectRef.Container:
		return fmt.Errorf("%s may hold more than this plan shows, so it is better kept than refilled", r.first.cause().old.Address)
	case r.grant == nil:
		return fmt.Errorf("the text of the %s's module is not here", r.noun())
	case r.object == nil:
		return fmt.Errorf("the text of the module that holds %s is not here", r.first.successor.Address)
	case !r.grant.Editable() && !r.grant.File.ReadOnly:
		return fmt.Errorf("the %s is written in JSON, generated or overridden", r.noun())
	case slices.ContainsFunc(r.losses, func(l loss) bool { return l.root == nil && !l.successor.After.Attr("id").IsUnknown() }):
		return fmt.Errorf("the id of %s stays known during its replacement, so nothing can follow it", r.object.Name())
	default:
		return nil
	}
}

func (m *fixer) group(losses []loss) lossGroup {
	first := losses[0]
	return lossGroup{losses, first, m.graph.Node(first.grant.Address).Block(), m.graph.Node(first.successor.Address).Block()}
}

func newFixer(a *analysis) *fixer {
	losses := a.losses()
	m := &fixer{
		analysis: a, causes: map[*plan.Change][]*plan.Change{}, shifting: map[graph.Node]bool{}, claimed: map[string]string{},
		mended: map[*plan.Change]*proposal{}, stuck: map[*plan.Change]error{}, needs: map[*plan.Change][]*plan.Change{},
		unordered: map[*plan.Change]bool{},
	}
	for _, l := range losses {
		change := l.grant.Change
		if l.successor != nil && !m.waitsFor(change, append(slices.Clip(l.needs), l.successor)) {
			m.unordered[change] = true
		}
		if !l.doubtful {
			m.causes[change], m.needs[change] = append(m.causes[change], l.old, l.cause().old), append(m.needs[change], l.needs...)
			if l.direct != nil {
				m.causes[change] = append(m.causes[change], l.direct.old)
			}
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
	order, depths := make([]int, len(groups)), make([]int, len(groups))
	for i, group := range groups {
		order[i], depths[i] = i, len(m.parentsOf(group[:1]))
	}
	// A fix builds on those of the lost parents, and a parent has fewer of these than its child.
	slices.SortStableFunc(order, func(i, j int) int { return depths[i] - depths[j] })
	for _, i := range order {
		m.advise(&findings[i], groups[i])
	}
	m.finish()
	return findings
}

// advise says what to do about some losses. Their fix, if there is one, is set by finish.
func (m *fixer) advise(f *finding.Finding, losses []loss) {
	if m.adviseAgainst(f, losses) {
		return
	}
	r := m.group(losses)
	if m.shifting[m.graph.Node(r.first.grant.Address)] || m.shifting[m.graph.Node(r.first.successor.Address)] {
		m.adviseAfterShift(f, r)
		return
	}
	p, err := m.proposeAfterParents(r)
	switch {
	case err != nil:
		if m.adviseByHand(f, r); r.first.cause().objectRef.Container && slices.Equal(r.first.cause().old.ReplacePaths, []string{"location"}) {
			f.Advice = finding.Sentences(finding.Textf("Best undo the change of %s, or add it to %s: what is in the group has locations of its own.",
				finding.Code("location"), finding.Code("ignore_changes")), f.Advice)
		}
		f.Withhold(err)
	case p.present:
		f.Stale, f.Advice = true, finding.Textf("The source already re-creates the %s, but the plan does not. Plan again.", r.noun())
	default:
		f.Advice, p.finding, m.proposals = p.advice, f, append(m.proposals, p)
		m.graph.Assume(m.graph.Node(p.first.grant.Address), m.graph.Node(p.first.successor.Address))
	}
	for _, l := range losses {
		if p != nil {
			m.mended[l.grant.Change] = p
		}
	}
}

// adviseAgainst gives the advice where the grant or child must not be replaced, by an edit or by a flag.
func (m *fixer) adviseAgainst(f *finding.Finding, losses []loss) bool {
	first := losses[0]
	noun := first.grant.noun()
	switch {
	case f.SavedBy != nil:
		f.Advice = finding.Textf("Keep the object with a %s block, and its %s stay too.", finding.Code("moved"),
			map[string]string{"grant": "grants", "child": "children"}[noun])
		return true
	case first.switchedOff:
		f.Advice = finding.Textf("Give the grant to the identity that takes over, or keep %s among the identity's types.", finding.Code(first.objectRef.While[1]))
		f.Withhold(errors.New("only you know which identity is to have this access"))
		return true
	case first.why == blocksDelete:
		f.Advice = finding.Textf("Keep the parent, or re-create what is in it as well, with %s on the parent's id.", finding.Code("replace_triggered_by"))
		f.Withhold(errors.New("it would delete what the refusal now keeps"))
		return true
	}
	var err error
	if first.grant.row.Inline == "" {
		err = verify.Replace(m.Run, first.grant.Change)
	}
	circular, _ := m.graph.DependsOn(m.graph.Node(first.successor.Address), m.graph.Node(first.grant.Address))
	switch {
	case errors.Is(err, verify.ErrProtected):
		f.Advice = finding.Textf("The %s has %s, so apply again straight afterwards.", noun, finding.Code("prevent_destroy"))
	case err != nil:
		f.Advice = finding.Textf("Apply again straight afterwards. Do not replace the %s: under %s its delete would run last.",
			noun, finding.Code("create_before_destroy"))
	case slices.ContainsFunc(losses, isVital):
		err = errors.New("the grant's delete could lock the apply itself out")
		f.Advice = finding.Textf("Apply again straight afterwards. Do not replace the grant: its delete could lock the apply itself out.")
	case circular:
		err = fmt.Errorf("the object waits for the %s", noun)
		f.Advice = finding.Textf("The object waits for the %s, so the %s cannot follow it. Apply again straight afterwards.", noun, noun)
	default:
		if err = m.harmIn(losses); err == nil {
			return false
		}
		f.Advice = finding.Textf("Apply again straight afterwards.")
		f.Withhold(err)
	}
	f.Withheld = err.Error()
	for _, l := range losses {
		m.stuck[l.grant.Change] = err
	}
	return true
}

func (m *fixer) propose(r lossGroup) *proposal {
	if m.refusal = r.obstacle(); m.refusal != nil {
		return nil
	}
	if p := m.proposeEdit(r); p != nil {
		p.lossGroup = r
		return p
	}
	switch {
	case r.grant.File.ReadOnly:
		m.refusal = fmt.Errorf("the %s is in a downloaded module, and no edit of the call was found that re-creates only what is lost", r.noun())
	case m.refusal != nil:
	case r.first.grant.row.Inline != "":
		m.refusal = errors.New("no statement of the policy can be given the principal's unique id")
	case r.grant.Module == r.object.Module && !m.Plan.AtLeast(1, 2):
		m.refusal = errors.New("replace_triggered_by needs Terraform 1.2")
	default:
		m.refusal = fmt.Errorf("no trigger can name just the right instance of %s, and no argument of the %s can take its id", r.object.Name(), r.noun())
	}
	return nil
}

func (m *fixer) proposeEdit(r lossGroup) *proposal {
	// This plan knows the id of a lost parent, so only a trigger on it can be judged.
	replaced := r.first.root == nil
	switch {
	case r.first.grant.row.Inline != "" && !r.grant.Editable():
		return nil
	case r.first.grant.row.Inline != "":
		return m.nameInSid(r)
	case r.object.File.ReadOnly && replaced:
		return m.throughOutputs(r)
	case r.grant.File.ReadOnly && replaced:
		return m.carry(r, false)
	case r.grant.File.ReadOnly:
		return nil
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
	if replaced {
		if p := m.carry(r, !byTrigger); p != nil {
			return p
		}
	}
	if byTrigger {
		p := trigger(r, reference+".id")
		p.particular = true
		return p
	}
	if !replaced {
		return nil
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
	// A flag orders nothing, so each of these must wait for its own parent already.
	parents := m.parentsOf(r.losses)
	if m.unordered[r.first.grant.Change] || slices.ContainsFunc(parents, func(parent *plan.Change) bool { return m.unordered[parent] }) {
		f.Advice = finding.Textf("Make the %s refer to the object's %s, or apply again straight afterwards.", r.noun(), finding.Code("id"))
		return
	}
	for _, address := range addressesOf(append(sidesOf(r.losses).grants, parents...)...) {
		f.Flags = append(f.Flags, replaceFlag(address))
	}
	f.Advice = finding.Textf("Re-create the %s in the same apply: give %s to %s, since the apply of a saved plan ignores it.",
		r.noun(), finding.Code("-replace"), finding.Code("terraform plan"))
	if m.Head != nil && r.grant == nil {
		f.Advice = finding.Sentences(f.Advice, finding.Textf("If the %s has %s, apply twice instead.",
			r.noun(), finding.Code("create_before_destroy")))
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
