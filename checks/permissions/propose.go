package permissions

import (
	"errors"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

// expect says what the judge is to find: the lost grants are re-created, and no object but another lost grant.
func (m *fixer) expect(lossGroups ...lossGroup) verify.Expect {
	expect := verify.Expect{
		Run: m.Run, AnyCaller: verify.AllCallers,
		MayRecreate: func(run *rule.Run, change *plan.Change) bool { return rule.Shared(run, surelyLost)[change] },
		Predicted: func(run *rule.Run, object source.Object) cty.Value {
			return rule.Shared(run, analyse).predictIdentities(object)
		},
	}
	for _, r := range lossGroups {
		for _, l := range r.losses {
			if l.grant.row.Inline == "" {
				expect.Recreate = append(expect.Recreate, l.grant.Change)
			}
		}
	}
	return expect
}

type lostGrantSet map[*plan.Change]bool

func surelyLost(run *rule.Run) lostGrantSet {
	lost := lostGrantSet{}
	for _, l := range rule.Shared(run, analyse).losses() {
		lost[l.grant.Change] = lost[l.grant.Change] || !l.doubtful
	}
	return lost
}

// works reports whether the judge would pass some edits for a repair.
func (m *fixer) works(r lossGroup, edits []finding.Edit) bool {
	err := verify.Try(m.Review, &verify.Proposal{Edits: edits, Expect: m.expect(r)})
	if err != nil {
		m.refusal = err
	}
	return err == nil
}

// blockAround returns the top-level block that an offset is inside of, or nil.
func (a *analysis) blockAround(name string, offset int) *source.Block {
	module := a.HeadRepo.Module(path.Dir(name))
	if slices.Contains([]string{a.Head.Dir, a.Head.Home}, path.Dir(name)) {
		module = a.Head.Top.Module
	}
	if block := module.BlockAt(a.Head.File(name), offset); block != nil && block.Range.Start.Byte < offset {
		return block
	}
	return nil
}

// finish sets the findings' fixes. Proposals that edit one block become one fix, so that the block is laid out once.
// So do those of a lost parent and of what lies in it.
func (m *fixer) finish() {
	groups := rule.Connected(m.proposals, func(p *proposal) []*source.Block {
		blocks := []*source.Block{p.block}
		for _, parent := range m.parentsOf(p.losses) {
			blocks = append(blocks, p.grant, m.mended[parent].grant)
		}
		if p.first.takesOthersAlong() {
			blocks = append(blocks, p.grant)
		}
		for _, e := range p.edits {
			blocks = append(blocks, m.blockAround(e.File, e.Start))
		}
		return slices.DeleteFunc(blocks, func(block *source.Block) bool { return block == nil })
	})
	joined := make([]*verify.Proposal, len(groups))
	for i, group := range groups {
		joined[i] = m.join(group)
	}
	fixes, errs := verify.Fixes(m.Review, joined)
	for i, group := range groups {
		for _, p := range group {
			if p.finding.Fix = fixes[i]; errs[i] == nil {
				continue
			}
			if !errors.Is(errs[i], finding.ErrStale) {
				m.adviseByHand(p.finding, p.lossGroup)
			}
			p.finding.Withhold(errs[i])
		}
	}
}

func (m *fixer) join(proposals []*proposal) *verify.Proposal {
	joined := &verify.Proposal{Title: proposals[0].title, Expect: m.expect()}
	var rewritten []hcl.Range
	for _, p := range proposals {
		joined.Edits = append(joined.Edits, p.edits...)
		if p.follows {
			joined.Follows = append(joined.Follows, m.expect(p.lossGroup).Recreate...)
		} else {
			joined.Recreate = append(joined.Recreate, m.expect(p.lossGroup).Recreate...)
		}
		if p.title != proposals[0].title {
			joined.Title = "Re-create the grants in the same apply"
		}
		if p.particular {
			joined.AnyCaller = nil
		}
		if !p.rewritten.Empty() {
			rewritten = append(rewritten, p.rewritten)
		}
	}
	if joined.Title != proposals[0].title && slices.ContainsFunc(proposals, func(p *proposal) bool { return p.first.grant.isChild() }) {
		joined.Title = "Re-create what is lost in the same apply"
	}
	if rewritten != nil {
		joined.MayChange = func(block *source.Block, attribute *hclsyntax.Attribute) bool {
			return slices.ContainsFunc(rewritten, func(where hcl.Range) bool {
				return where.Overlaps(attribute.SrcRange) || attribute.Name == "sid" && block != nil && where.Overlaps(block.Range)
			})
		}
	}
	for _, onBlock := range grouped(proposals, func(p *proposal) *source.Block { return p.block }) {
		if block := onBlock[0].block; block != nil {
			joined.Edits = append(joined.Edits, addTriggers(block, distinct(onBlock, func(p *proposal) string { return p.trigger }))...)
		}
	}
	// Edits that cannot be laid out overlap, and the judge says so.
	if tidy, err := edit.Tidy(m.HeadRepo, joined.Edits); err == nil {
		joined.Edits = tidy
	}
	return joined
}
