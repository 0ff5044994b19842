package churn

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/refactor"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

// mostMoveAttempts bounds the sets of moves that are tried, when they do not work all together.
const mostMoveAttempts = 128

// addressChange is one edit of the source that gave objects other addresses, with its cause in each plan.
type addressChange struct {
	causes []*cause
	// runs are those on which its moved blocks may bear.
	runs []*rule.Run
}

// mendMoves mends the causes that need only moved blocks. Those that bear on the same plans are solved together.
func (f *fixer) mendMoves(causes []*cause) {
	var all []*addressChange
	byID := map[string]*addressChange{}
	for _, c := range causes {
		id, _ := editBehind(c.run.Head, c.pairs[0])
		if byID[id] == nil {
			byID[id] = &addressChange{}
			all = append(all, byID[id])
		}
		byID[id].causes = append(byID[id].causes, c)
	}
	for _, each := range all {
		each.runs = f.runsAround(each.causes)
	}
	for _, group := range rule.Connected(all, func(each *addressChange) []*rule.Run { return each.runs }) {
		attempts := 0
		var attempt func(some []*addressChange)
		attempt = func(some []*addressChange) {
			attempts++
			err := f.solveMoves(some)
			switch {
			case err == nil:
			case len(some) > 1 && attempts < mostMoveAttempts:
				attempt(some[:len(some)/2])
				attempt(some[len(some)/2:])
			default:
				assign(some, nil, err)
			}
		}
		attempt(group)
	}
}

// runsAround returns the plans that use any module in which a block for the causes could be written.
func (f *fixer) runsAround(causes []*cause) []*rule.Run {
	var runs []*rule.Run
	seen := map[string]bool{}
	for _, c := range causes {
		for _, block := range c.run.Head.Blocks(c.at) {
			if dir := block.Module.Dir; !seen[dir] {
				seen[dir], runs = true, append(runs, f.Users(dir)...)
			}
		}
		runs = append(runs, f.RunsOf(c.run.Head.Home)...)
	}
	return union(runs, nil)
}

func assign(all []*addressChange, fix *finding.Fix, refusal error) {
	for _, each := range all {
		for _, c := range each.causes {
			c.remedy = remedy{fix: fix, refusal: refusal}
		}
	}
}

func savedBy(all []*addressChange) *verify.Expect {
	expect := &verify.Expect{Saves: map[*plan.Change]*plan.Change{}}
	for _, each := range all {
		for _, c := range each.causes {
			for _, pair := range c.pairs {
				expect.Saves[pair.Old] = pair.New
			}
		}
	}
	return expect
}

// solveMoves gives each address change a fix with only its own blocks. If they hold only together, all share one fix.
func (f *fixer) solveMoves(all []*addressChange) error {
	var runs []*rule.Run
	owners := map[*plan.Change]*addressChange{}
	for _, each := range all {
		runs = append(runs, each.runs...)
		for _, c := range each.causes {
			for _, pair := range c.pairs {
				owners[pair.Old] = each
			}
		}
	}
	runs = union(runs, nil)
	expect := savedBy(all)
	if err := verify.Current(expect, runs...); err != nil {
		return err
	}
	changes, err := f.movedBlocks(runs, f.HeadRepo, expect)
	if err != nil {
		return err
	}
	served := map[*addressChange][]int{}
	for i, change := range changes {
		for _, object := range change.Objects {
			if owner := owners[object.Change]; owner != nil {
				served[owner] = append(served[owner], i)
			}
		}
	}
	groups := rule.Connected(all, func(each *addressChange) []int { return served[each] })
	if len(groups) > 1 && f.assignEach(groups, changes, served) {
		return nil
	}
	fix, err := verify.Fix(f.Review, movesProposal(changes, expect))
	if err == nil {
		assign(all, fix, nil)
	}
	return err
}

func (f *fixer) assignEach(groups [][]*addressChange, changes []refactor.Change, served map[*addressChange][]int) bool {
	proposals := make([]*verify.Proposal, len(groups))
	for i, group := range groups {
		var indexes []int
		for _, each := range group {
			indexes = append(indexes, served[each]...)
		}
		slices.Sort(indexes)
		var own []refactor.Change
		for _, index := range slices.Compact(indexes) {
			own = append(own, changes[index])
		}
		proposals[i] = movesProposal(own, savedBy(group))
	}
	fixes, errs := verify.Fixes(f.Review, proposals)
	if errors.Join(errs...) != nil {
		return false
	}
	for i, group := range groups {
		assign(group, fixes[i], nil)
	}
	return true
}

// movedBlocks returns the changes to moved blocks that take every object of the plans where it is expected.
func (f *fixer) movedBlocks(runs []*rule.Run, edited *source.Repo, expect *verify.Expect) ([]refactor.Change, error) {
	states, err := verify.States(runs, edited, expect)
	if err != nil {
		return nil, err
	}
	changes, err := refactor.Solve(refactor.Problem{
		States: states, Base: f.BaseRepo, Planned: func(dir string) bool { return verify.Covered(f.Review, dir) == nil },
	})
	if err == nil && len(changes)+len(expect.Readdressed) == 0 {
		return nil, finding.ErrStale
	}
	return changes, err
}

func movesProposal(changes []refactor.Change, expect *verify.Expect) *verify.Proposal {
	proposal := &verify.Proposal{
		Title: finding.Plural(len(changes), "Add a moved block", fmt.Sprintf("Add %d moved blocks", len(changes))), Expect: *expect,
	}
	var particular []string
	for _, change := range changes {
		if proposal.Edits = append(proposal.Edits, change.Edits...); !change.Adds {
			proposal.Title = finding.Plural(len(changes), "Correct the moved block", "Correct the moved blocks")
		}
		if dir := path.Dir(change.Edits[0].File); !change.AnyCaller && !slices.Contains(particular, dir) {
			particular = append(particular, dir)
		}
	}
	proposal.AnyCaller = func(dir string) bool { return !slices.Contains(particular, dir) }
	return proposal
}
