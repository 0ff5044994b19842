package bot

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"steadyplan/bot/hub"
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
		if record.Target, err = t.groupTarget(ctx, record); err != nil {
			return err
		}
		record.GroupBase, record.Since = base, cmp.Or(record.Since, t.job.Since, t.clock.Now().Unix())
		a := &assessment{sha: t.job.SHA, groupBase: base, groupBranch: t.job.Branch, target: record.Target}
		if err := t.assess(ctx, a, time.Unix(record.Since, 0)); err != nil {
			return err
		}
		again := t.job.about(ReviewGroup, 0, t.job.SHA)
		again.Branch, again.Target = t.job.Branch, record.Target
		if err = t.writeVerdict(ctx, []*assessment{a}, record, again); err == nil {
			t.keepReview(a)
		}
		return err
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

// groupTarget returns the branch that the group merges into.
func (t *task) groupTarget(ctx context.Context, record marker.Check) (string, error) {
	if target := cmp.Or(t.job.Target, record.Target, targetOf(t.job.Branch)); target != "" {
		return target, nil
	}
	runs, err := t.repo.Runs(ctx, t.job.SHA)
	for _, run := range runs {
		if target := targetOf(run.HeadBranch); target != "" {
			return target, nil
		}
	}
	return "", cmp.Or(err, errors.New("GitHub did not tell which branch the merge group is for"))
}

func targetOf(branch string) string {
	if name := queueBranch.FindStringSubmatch(branch); name != nil {
		return name[1]
	}
	return ""
}

// readGroupChange finds all that the group would bring into its target branch. The difference from its parent is only
// the last pull request's, and a queue that groups by HEADGREEN merges those ahead on this check alone.
func (t *task) readGroupChange(ctx context.Context, a *assessment) error {
	fork, tip, err := t.repo.ForkPoint(ctx, a.target, a.sha)
	if err != nil && !hub.Limited(err) {
		tip, err = t.repo.Tip(ctx, a.target)
		fork = tip
	}
	if err != nil {
		return err
	}
	if fork == a.sha {
		// The group has merged, and a late event should not make its check say that nothing changed.
		fork, tip = a.groupBase, a.groupBase
	}
	if a.base, err = t.snapshot(ctx, fork); err != nil {
		return err
	}
	a.baseID, a.changed = fork+tip, a.head.Changed(a.base)
	if tip == fork {
		return nil
	}
	target, err := t.snapshot(ctx, tip)
	if err != nil {
		return err
	}
	differing := a.head.Changed(target)
	a.changed = slices.DeleteFunc(a.changed, func(name string) bool {
		_, differs := slices.BinarySearch(differing, name)
		return !differs
	})
	a.base = a.head.Reverting(a.changed, a.base)
	return nil
}
