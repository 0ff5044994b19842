package bot

import (
	"context"
	"slices"
	"time"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
)

// landingTime is how long after its failure a write may still land. GitHub gives up on a request after ten seconds.
const landingTime = 30 * time.Second

// created notes a failure after which the new comment or check run may yet appear, beside the one that is sent again.
func (t *task) created(err error) error {
	t.mayDouble = t.mayDouble || err != nil && !hub.Refused(err) && !hub.Limited(err)
	return err
}

// followLateWrites asks for the review that removes what such a failure has doubled.
func (t *task) followLateWrites() {
	if !t.mayDouble {
		return
	}
	again := t.job.about(Review, t.job.Pull, t.head)
	if t.job.Pull == 0 {
		again.Kind, again.Branch = ReviewGroup, t.job.Branch
	}
	t.followUps = append(t.followUps, FollowUp{Job: again, Delay: landingTime})
}

// withoutDoubles deletes those of our comments whose mark says the same as another's, and returns the rest. Of each
// kind the oldest stays, unless only a later one has replies. One with replies is never deleted.
func (t *task) withoutDoubles(ctx context.Context, comments []hub.Comment, remove func(context.Context, int64) error) ([]hub.Comment, error) {
	type subject struct {
		kind        marker.Kind
		finding, to string
	}
	discussed, copies := map[int64]bool{}, map[subject][]int64{}
	for _, comment := range comments {
		discussed[comment.InReplyTo] = true
		if mark := marker.ParseComment(comment.Body); comment.Ours && mark.Kind != "" {
			about := subject{mark.Kind, mark.Finding, mark.To}
			copies[about] = append(copies[about], comment.ID)
		}
	}
	for _, ids := range copies {
		kept := ids[max(0, slices.IndexFunc(ids, func(id int64) bool { return discussed[id] }))]
		for _, id := range ids {
			if id == kept || discussed[id] {
				continue
			}
			if err := t.unlessRefused("to delete a double", remove(ctx, id)); err != nil {
				return nil, err
			}
			comments = slices.DeleteFunc(comments, func(c hub.Comment) bool { return c.ID == id })
		}
	}
	return comments, nil
}
