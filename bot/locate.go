package bot

import (
	"context"
	"slices"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
)

// locate finds what an event that names only a commit is about, and passes the job on.
func (t *task) locate(ctx context.Context) error {
	job := t.job
	if job.Kind == Locate && job.HeadOwner != "" && job.Branch != "" && !queueBranch.MatchString(job.Branch) {
		pulls, err := t.repo.OpenPulls(ctx, job.HeadOwner+":"+job.Branch)
		for _, pull := range pulls {
			if pull.Head.SHA == job.SHA {
				t.follow(job.about(Review, pull.Number, job.SHA))
			}
		}
		return err
	}
	record, err := t.record(ctx, job.SHA)
	if err != nil {
		return err
	}
	if job.Kind != ApplyFixes && record.GroupBase != "" {
		return t.reviewGroup(ctx)
	}
	if job.Kind == ApplyFixes && len(record.Pulls) > 0 {
		t.follow(job.about(ApplyFixes, record.Pulls[0].Number, job.SHA))
		return nil
	}
	pulls, err := t.pullsHeadedBy(ctx, job.SHA, record, 0)
	if err == nil && len(pulls) == 0 {
		pulls, err = t.searchOpenPulls(ctx, job.SHA)
	}
	for i, pull := range pulls {
		// The pull requests share one check, so one of them is enough to answer a click.
		if i == 0 && job.Kind != Locate {
			t.follow(job.about(job.Kind, pull.Number, job.SHA))
		} else {
			t.follow(job.about(Review, pull.Number, job.SHA))
		}
	}
	return err
}

// pullsHeadedBy returns the open pull requests that the commit heads, but for one. GitHub does not list those from
// forks, which the check's record does.
func (t *task) pullsHeadedBy(ctx context.Context, sha string, record marker.Check, except int) ([]*hub.Pull, error) {
	listed, err := t.repo.PullsWith(ctx, sha)
	if err != nil && !hub.Limited(err) {
		listed, err = t.repo.OpenPulls(ctx, "")
	}
	// The list only makes us know sooner: each pull request's own review puts it on the record.
	if hub.Limited(err) {
		return nil, err
	}
	var numbers []int
	for _, pull := range listed {
		if pull.Open() && pull.Head.SHA == sha {
			numbers = append(numbers, pull.Number)
		}
	}
	for _, pull := range record.Pulls {
		numbers = append(numbers, pull.Number)
	}
	slices.Sort(numbers)
	var pulls []*hub.Pull
	for _, number := range slices.Compact(numbers) {
		if number == except {
			continue
		}
		switch pull, err := t.repo.Pull(ctx, number); {
		case hub.Refused(err):
			// A commit's list can name a pull request of another repository.
		case err != nil:
			return nil, err
		case pull.Open() && pull.Head.SHA == sha:
			pulls = append(pulls, pull)
		}
	}
	return pulls, nil
}

func (t *task) searchOpenPulls(ctx context.Context, sha string) ([]*hub.Pull, error) {
	open, err := t.repo.OpenPulls(ctx, "")
	var pulls []*hub.Pull
	for i := range open {
		if open[i].Head.SHA == sha {
			pulls = append(pulls, &open[i])
		}
	}
	return pulls, err
}
