package bot

import (
	"cmp"
	"context"
	"regexp"
	"time"

	"steadyplan/bot/marker"
)

// queueBranch holds the target branch, the last pull request in the group, and the commit that it was put on.
var queueBranch = regexp.MustCompile(`^gh-readonly-queue/(.+)/pr-(\d+)-([0-9a-f]*)`)

// reviewGroup gives a merge queue's commit its check. The comments stay with the pull requests' own reviews.
func (t *task) reviewGroup(ctx context.Context) error {
	return t.onCommit(ctx, t.job.SHA, func(record marker.Check) error {
		base, err := t.groupBase(ctx, record)
		if err != nil {
			return err
		}
		record.GroupBase, record.Since = base, cmp.Or(record.Since, t.job.Since, t.clock.Now().Unix())
		a := &assessment{sha: t.job.SHA, groupBase: base, groupBranch: t.job.Branch}
		if err := t.assess(ctx, a, time.Unix(record.Since, 0)); err != nil {
			return err
		}
		again := t.job.about(ReviewGroup, 0, t.job.SHA)
		again.Branch = t.job.Branch
		return t.writeVerdict(ctx, []*assessment{a}, record, again)
	})
}

func (t *task) groupBase(ctx context.Context, record marker.Check) (string, error) {
	if base := cmp.Or(t.job.BaseSHA, record.GroupBase); base != "" {
		return base, nil
	}
	const shaLength = 40
	if name := queueBranch.FindStringSubmatch(t.job.Branch); name != nil && len(name[3]) >= shaLength {
		return name[3], nil
	}
	commit, err := t.repo.ReadCommit(ctx, t.job.SHA)
	return commit.Parent(), err
}
