package bot

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"time"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
)

var (
	// queueBranch holds the target branch, the last pull request in the group, and the commit that it was put on.
	queueBranch = regexp.MustCompile(`^gh-readonly-queue/(.+)/pr-(\d+)-([0-9a-f]*)`)
	// queueHeadline is how GitHub heads a merge commit or a squashed one.
	queueHeadline = regexp.MustCompile(`\AMerge pull request #(\d+) |\A[^\n]* \(#(\d+)\)(?:\n|\z)`)
)

// reviewGroup gives a merge queue's commit its check. The comments stay with the pull requests' own reviews.
func (t *task) reviewGroup(ctx context.Context) error {
	return t.onCommit(ctx, t.job.SHA, func(record marker.Check) error {
		base, err := t.groupBase(ctx, record)
		if err != nil {
			return err
		}
		record.GroupBase, record.Since = base, cmp.Or(record.Since, t.clock.Now().Unix())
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

// groupMembers returns the pull requests whose changes the group's commit holds: its own, and those ahead in the queue.
func (t *task) groupMembers(ctx context.Context, a *assessment) ([]int, error) {
	name := queueBranch.FindStringSubmatch(a.groupBranch)
	if name == nil {
		return nil, nil
	}
	target := name[1]
	last, _ := strconv.Atoi(name[2])
	entries, err := t.repo.MergeQueue(ctx, target)
	if hub.Limited(err) {
		return nil, err
	}
	at := slices.IndexFunc(entries, func(entry hub.QueueEntry) bool { return entry.HeadCommit.OID == a.sha })
	if err != nil || at < 0 {
		return t.membersByHeadline(ctx, target, a.sha, last)
	}
	var members []int
	for _, entry := range entries {
		if entry.Position <= entries[at].Position && entry.PullRequest.Number != 0 {
			members = append(members, entry.PullRequest.Number)
		}
	}
	return members, nil
}

// membersByHeadline serves when the queue cannot be read. A rebased pull request leaves no such trace.
func (t *task) membersByHeadline(ctx context.Context, target, sha string, last int) ([]int, error) {
	members := []int{last}
	comparison, err := t.repo.Compare(ctx, target, sha)
	if err != nil && !hub.Refused(err) {
		return nil, err
	}
	for _, commit := range comparison.Commits {
		headline := queueHeadline.FindStringSubmatch(commit.Commit.Message)
		if headline == nil {
			continue
		}
		number, _ := strconv.Atoi(headline[1] + headline[2])
		if slices.Contains(members, number) {
			continue
		}
		// An author's own commit may cite an old pull request in the same way.
		if pull, err := t.repo.Pull(ctx, number); err == nil && pull.Open() && pull.Base.Ref == target {
			members = append(members, number)
		} else if err != nil && !hub.Refused(err) {
			return nil, err
		}
	}
	return members, nil
}
