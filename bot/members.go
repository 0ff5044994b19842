package bot

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"time"

	"steadyplan/bot/hub"
)

// mostGroupsAhead is the most that GitHub builds at once.
const mostGroupsAhead = 100

// queueHeadline is how GitHub heads a merge commit or a squashed one.
var queueHeadline = regexp.MustCompile(`\AMerge pull request #(\d+) |\A[^\n]* \(#(\d+)\)(?:\n|\z)`)

// groupMembers returns the pull requests whose changes the group's commit holds: its own, and those that were ahead
// in the queue when the bot first saw it.
func (t *task) groupMembers(ctx context.Context, a *assessment, since time.Time) ([]int, error) {
	name := queueBranch.FindStringSubmatch(a.groupBranch)
	if name == nil {
		return nil, nil
	}
	own, _ := strconv.Atoi(name[2])
	g := group{task: t, target: name[1], since: since, members: []int{own}}
	listed, err := g.addQueued(ctx, a.sha)
	if err == nil && !listed {
		err = g.addByHeadline(ctx, a)
	}
	if err == nil {
		err = g.addByParent(ctx, a.groupBase)
	}
	return g.members, err
}

// group gathers the members of a merge group. The first is its own pull request.
type group struct {
	*task
	target  string
	since   time.Time
	members []int
}

// addQueued reads the queue itself, and reports whether that has the group.
func (g *group) addQueued(ctx context.Context, sha string) (bool, error) {
	entries, err := g.repo.MergeQueue(ctx, g.target)
	if hub.Limited(err) {
		return false, err
	}
	at := slices.IndexFunc(entries, func(entry hub.QueueEntry) bool {
		return entry.HeadCommit.OID == sha || entry.HeadCommit.OID == "" && entry.PullRequest.Number == g.members[0]
	})
	if err != nil || at < 0 {
		return false, nil //nolint:nilerr // The commits tell it too.
	}
	for _, entry := range entries {
		if number := entry.PullRequest.Number; entry.Position <= entries[at].Position && number != 0 && !slices.Contains(g.members, number) {
			g.members = append(g.members, number)
		}
	}
	return true, nil
}

// addByHeadline reads the commits' messages, in which a queue that rebases leaves no trace.
func (g *group) addByHeadline(ctx context.Context, a *assessment) error {
	comparison, err := g.repo.Compare(ctx, g.target, a.sha)
	if hub.Refused(err) {
		comparison, err = g.repo.Compare(ctx, a.groupBase, a.sha)
	}
	if err != nil && !hub.Refused(err) {
		return err
	}
	for _, commit := range comparison.Commits {
		if headline := queueHeadline.FindStringSubmatch(commit.Commit.Message); headline != nil {
			if _, err := g.add(ctx, headline[1]+headline[2]); err != nil {
				return err
			}
		}
	}
	return nil
}

// addByParent goes from group to group, as each is built on the one ahead and its runs name its branch. That holds
// for every merge method, and for a pull request that has left the queue by merging.
func (g *group) addByParent(ctx context.Context, parent string) error {
	for range mostGroupsAhead {
		runs, err := g.repo.Runs(ctx, parent)
		at := slices.IndexFunc(runs, func(run hub.Run) bool { return run.Event == "merge_group" && queueBranch.MatchString(run.HeadBranch) })
		if hub.Refused(err) {
			return nil
		} else if err != nil || at < 0 {
			return err
		}
		name := queueBranch.FindStringSubmatch(runs[at].HeadBranch)
		if member, err := g.add(ctx, name[2]); err != nil || !member || name[3] == "" || name[3] == parent {
			return err
		}
		parent = name[3]
	}
	return nil
}

// add takes a pull request unless it was merged before the group was made. An author's commit may cite any old one.
func (g *group) add(ctx context.Context, digits string) (member bool, err error) {
	number, _ := strconv.Atoi(digits)
	if slices.Contains(g.members, number) {
		return true, nil
	}
	pull, err := g.repo.Pull(ctx, number)
	if hub.Refused(err) {
		return false, nil
	}
	if err != nil || pull.Base.Ref != g.target || !pull.Open() && pull.Merged.Before(g.since) {
		return false, err
	}
	g.members = append(g.members, number)
	return true, nil
}
