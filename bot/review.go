package bot

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
)

const (
	// lookInterval is how often a wait looks again, in case a webhook was lost.
	lookInterval = 5 * time.Minute
	// pushLag is how long GitHub may go on showing the head that a push has replaced.
	pushLag = 15 * time.Second
	// editsBeforeCheck keeps the verdict from waiting for paced edits. Each takes two writes, and the report one.
	editsBeforeCheck = (hub.EditsAtOnce - 1) / 2
)

// reviewPull brings a pull request's check and comments up to date.
func (t *task) reviewPull(ctx context.Context) error {
	pull, err := t.repo.Pull(ctx, t.job.Pull)
	if err != nil {
		return err
	}
	former := []string{t.job.Before, t.job.SHA, pull.Head.SHA}
	t.head = pull.Head.SHA
	if pull.Head.SHA == t.job.Before {
		// If the push starts no run, no other event would bring the new head its check.
		again := t.job.about(Review, pull.Number, t.job.SHA)
		t.followUps = append(t.followUps, FollowUp{Job: again, Delay: pushLag})
	}
	if pull.Open() {
		former = slices.DeleteFunc(former, func(sha string) bool { return sha == pull.Head.SHA })
		err = t.onCommit(ctx, pull.Head.SHA, func(record marker.Check) error { return t.reviewHead(ctx, pull, record) })
	} else {
		t.checked = true
	}
	for _, sha := range slices.Compact(former) {
		if sha != "" {
			err = errors.Join(err, t.leave(ctx, sha))
		}
	}
	return err
}

func (t *task) reviewHead(ctx context.Context, pull *hub.Pull, record marker.Check) error {
	all, record, err := t.assessCommit(ctx, pull, record)
	if err != nil {
		return err
	}
	// The lists that we read were of whatever the head was then, and what we write must not be about an old one.
	now, err := t.repo.Pull(ctx, pull.Number)
	if err != nil {
		return err
	}
	if now.Head.SHA != pull.Head.SHA || now.Base.Ref != pull.Base.Ref || !now.Open() {
		t.follow(t.job.about(Review, pull.Number, pull.Head.SHA))
		return nil
	}
	own := all[slices.IndexFunc(all, func(a *assessment) bool { return a.pull == pull })]
	// The check comes last, so that whoever sees it concluded finds the comments there. It is written even if they fail.
	reportErr := t.writeReport(ctx, own)
	editsLeft, linesErr := t.writeLineComments(ctx, own, editsBeforeCheck)
	err = errors.Join(reportErr, linesErr, t.writeVerdict(ctx, all, record, t.job.about(Review, pull.Number, pull.Head.SHA)))
	if err == nil && editsLeft {
		_, err = t.writeLineComments(ctx, own, math.MaxInt)
	}
	if err == nil && len(all) == 1 && !t.mayDouble {
		t.keepReview(own)
	}
	return err
}

// assessCommit assesses every pull request that the commit heads, since they share its check. The worst comes first.
func (t *task) assessCommit(ctx context.Context, pull *hub.Pull, record marker.Check) ([]*assessment, marker.Check, error) {
	pulls, err := t.pullsHeadedBy(ctx, pull.Head.SHA, record, pull.Number)
	if err != nil {
		return nil, record, err
	}
	pulls = append(pulls, pull)
	if record.Shown == "" && t.job.SHA == pull.Head.SHA {
		record.Since = t.job.Since
	}
	if record.Since == 0 {
		record.Since = t.clock.Now().Unix()
	}
	var all []*assessment
	for _, each := range pulls {
		a := &assessment{pull: each, sha: each.Head.SHA, web: each.Base.Repo, memory: remember(&record, each, t.clock.Now())}
		for _, other := range pulls {
			if other != each && other.Head.Ref == each.Head.Ref && other.Head.Repo.ID == each.Head.Repo.ID {
				a.twins++
			}
		}
		all = append(all, a)
	}
	for _, a := range all {
		if err := t.assess(ctx, a, time.Unix(record.Since, 0)); err != nil {
			return nil, record, err
		}
	}
	slices.SortFunc(all, func(a, b *assessment) int {
		return cmp.Or(cmp.Compare(b.verdict.State, a.verdict.State), cmp.Compare(a.pull.Number, b.pull.Number))
	})
	record.Pulls = nil
	for _, a := range all {
		record.Pulls = append(record.Pulls, a.memory)
	}
	return all, record, nil
}

// remember returns what the record knows of a pull request. A new base branch voids its runs and starts the wait anew.
func remember(record *marker.Check, pull *hub.Pull, now time.Time) marker.Pull {
	base := marker.Digest(pull.Base.Ref)
	for _, known := range record.Pulls {
		if known.Number != pull.Number {
			continue
		}
		if known.Base != base {
			known.Base, known.Stale, known.Planners, record.Since = base, known.Seen, nil, now.Unix()
		}
		return known
	}
	return marker.Pull{Number: pull.Number, Base: base}
}

// writeVerdict shows the first assessment on the check, and has the job come back while any of them waits.
func (t *task) writeVerdict(ctx context.Context, all []*assessment, record marker.Check, again Job) error {
	worst := all[0]
	content, preface := worst.checkContent(len(all)), ""
	record.Request = ""
	if t.job.Kind == Rerun {
		record.Request, preface = marker.Digest(t.job.request()), worst.rereadNote()
	}
	if err := t.writeCheck(ctx, worst.sha, content, preface, record); err != nil {
		return err
	}
	t.checked = true
	t.log.Info("reviewed", "commit", worst.sha, "conclusion", cmp.Or(content.Conclusion, "pending"),
		"plans", len(worst.report.Plans), "findings", len(worst.report.Findings))

	now := t.clock.Now()
	// Looks fall on a grid, so that those which different events ask for are the same job.
	since := time.Unix(record.Since, 0)
	due, waiting := since.Add(now.Sub(since).Truncate(lookInterval)+lookInterval), false
	for _, a := range all {
		if len(a.verdict.Waits) > 0 {
			if waiting = true; !a.verdict.Deadline.After(due) {
				due, again.Ends = a.verdict.Deadline, true
			}
		}
	}
	if waiting {
		again.Since, again.Due = record.Since, due.Add(time.Second-1).Unix()
		t.followUps = append(t.followUps, FollowUp{Job: again, Delay: max(0, time.Unix(again.Due, 0).Sub(now))})
	}
	return nil
}

// leave concludes the check on a commit that the pull request no longer has as its head, or hands it to those that do.
func (t *task) leave(ctx context.Context, sha string) error {
	err := t.onCommit(ctx, sha, func(record marker.Check) error {
		if record.Shown == "" {
			return nil
		}
		if len(record.Pulls) > 1 {
			others, err := t.pullsHeadedBy(ctx, sha, record, t.job.Pull)
			for _, other := range others {
				t.follow(t.job.about(Review, other.Number, sha))
			}
			if err != nil || len(others) > 0 {
				return err
			}
		}
		if !slices.ContainsFunc(record.Pulls, func(p marker.Pull) bool { return p.Number == t.job.Pull }) {
			return nil
		}
		return t.clock.Retry(ctx, func() error {
			runs, err := t.repo.Checks(ctx, sha)
			if err != nil {
				return err
			}
			return t.cancel(ctx, runs, "No longer needed", "The pull request was closed, or has a newer commit.")
		})
	})
	// A force push can take the commit away.
	if hub.Refused(err) {
		return nil
	}
	return err
}
