package inputs

import (
	"sync"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

// propose returns the Mend of a finding that edits would mend. Such edits are right for any caller.
func propose(run *rule.Run, title string, edits []finding.Edit, holds func(*rule.Run, *source.Root) error) func(*finding.Finding) {
	if len(edits) == 0 {
		return nil
	}
	judge := sync.OnceValues(func() (*finding.Fix, error) {
		tidy, err := edit.Tidy(run.HeadRepo, edits)
		if err != nil {
			return nil, err
		}
		return verify.Fix(run.Review, &verify.Proposal{
			Title: title, Edits: tidy, Expect: verify.Expect{Run: run, AnyCaller: verify.AllCallers, Holds: holds},
		})
	})
	return func(f *finding.Finding) {
		var err error
		if f.Fix, err = judge(); err != nil {
			f.Withhold(err)
		}
	}
}
