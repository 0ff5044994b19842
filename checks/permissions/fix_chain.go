package permissions

import (
	"fmt"
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
	"steadyplan/checks/verify"
)

// parentsOf returns all the lost objects that some losses lie in, however deep.
func (m *fixer) parentsOf(losses []loss) []*plan.Change {
	var parents []*plan.Change
	seen := map[*plan.Change]bool{}
	for queue := sidesOf(losses).grants; len(queue) > 0; queue = queue[1:] {
		for _, parent := range m.needs[queue[0]] {
			if !seen[parent] {
				seen[parent], parents, queue = true, append(parents, parent), append(queue, parent)
			}
		}
	}
	return parents
}

// waitsFor reports whether a resource is applied after all of some others, or may be.
func (m *fixer) waitsFor(change *plan.Change, others []*plan.Change) bool {
	return !slices.ContainsFunc(others, func(other *plan.Change) bool {
		waits, sure := m.graph.DependsOn(m.graph.Node(change.Address), m.graph.Node(other.Address))
		return sure && !waits
	})
}

// harmIn says why re-creating children, or what lies in a lost parent, would make things worse.
func (m *fixer) harmIn(losses []loss) error {
	for _, parent := range m.parentsOf(losses) {
		if m.stuck[parent] != nil {
			return fmt.Errorf("%s has to be re-created first, and cannot be", parent.Address)
		}
	}
	for _, l := range losses {
		if !l.grant.isChild() {
			continue
		}
		if parent := l.cause().old; isProtected(parent) {
			return fmt.Errorf("%s has deletion protection, so the child would be deleted and then the apply would fail", parent.Address)
		}
		if err := m.dependants().harm(l.grant.Change, rule.Shared(m.Run, surelyLost)); err != nil {
			return err
		}
	}
	return nil
}

func isProtected(change *plan.Change) bool {
	return slices.ContainsFunc(provider.DeletionProtections(), func(flag string) bool { return isSet(change, flag) })
}

func (a *analysis) mayRecreate(change *plan.Change) error {
	if isProtected(change) {
		return fmt.Errorf("%s has deletion protection, so its replacement would fail", change.Address)
	}
	if err := verify.Replace(a.Run, change); err != nil {
		return fmt.Errorf("%s would be replaced, and %w", change.Address, err)
	}
	return nil
}

// proposeAfterParents proposes a fix only where those of the lost parents come before it.
// A permission on an alias that is gone would fail the apply.
func (m *fixer) proposeAfterParents(r lossGroup) (*proposal, error) {
	if r.first.cause().objectRef.Container {
		return nil, r.obstacle()
	}
	for _, parent := range m.parentsOf(r.losses) {
		if p := m.mended[parent]; p == nil {
			return nil, fmt.Errorf("%s has to be re-created first, and has no fix", parent.Address)
		} else if p.present {
			return p, nil
		}
	}
	if r.first.root != nil && r.object != nil && !r.first.doubtful && !slices.ContainsFunc(r.losses, func(l loss) bool { return !m.dependants().follows(l) }) {
		return &proposal{
			lossGroup: r, title: r.title(), follows: true,
			advice: finding.Textf("Re-create %s, and Terraform replaces the %s too.", finding.Code(r.object.Name()), r.noun()),
		}, nil
	}
	p := m.propose(r)
	if direct := directLosses(r.losses); p == nil && direct != nil && m.waitsFor(r.first.grant.Change, r.first.needs) {
		p = m.propose(m.group(direct))
	}
	if p == nil {
		return nil, m.refusal
	}
	for _, parent := range r.first.needs {
		// A trigger makes the child wait for what it names, and so for all that this waits for.
		if parent != p.first.old && !m.waitsFor(r.first.grant.Change, []*plan.Change{parent}) && !m.waitsFor(p.first.successor, []*plan.Change{parent}) {
			return nil, fmt.Errorf("nothing would make the %s wait for %s", r.noun(), parent.Address)
		}
	}
	return p, nil
}

// directLosses returns the same losses as the doing of one replaced block, or nil if some are not.
func directLosses(losses []loss) []loss {
	var direct []loss
	for _, l := range losses {
		if l.direct == nil || direct != nil && l.direct.objectRef != direct[0].objectRef {
			return nil
		}
		direct = append(direct, *l.direct)
	}
	return direct
}
