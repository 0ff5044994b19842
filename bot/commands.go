package bot

import (
	"context"
	"slices"
	"strings"

	"steadyplan/bot/command"
	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
	"steadyplan/checks/finding"
	"steadyplan/templates"
)

var acceptUsage = finding.Code("/accept ID reason")

// obey answers a command. The review that it calls for is a job of its own.
func (t *task) obey(ctx context.Context) error {
	given := t.job.Command
	if given.Verb == command.Mistyped {
		return t.reply(ctx, finding.Textf("There is no such command. The commands are %s and %s.", finding.Code("/recheck"), acceptUsage))
	}
	pull, err := t.repo.Pull(ctx, t.job.Pull)
	if err != nil {
		return err
	}
	allowed := given.Verb == command.Recheck && strings.EqualFold(t.job.Sender, pull.User.Login)
	if !allowed {
		if allowed, err = t.repo.CanWrite(ctx, t.job.Sender); err != nil {
			return err
		}
	}
	switch {
	case !allowed && given.Verb == command.Recheck:
		return t.reply(ctx, finding.Textf("Only the author, or someone with write access, can ask for a recheck."))
	case !allowed:
		return t.reply(ctx, finding.Textf("Only someone with write access can accept a finding."))
	case !pull.Open():
		return t.reply(ctx, finding.Textf("This pull request is closed, so it is not reviewed."))
	case given.Verb == command.Recheck:
		if err := t.repo.React(ctx, t.job.CommentID, "eyes"); err != nil {
			t.log.Debug("left the command without a reaction", "error", err)
		}
		t.follow(t.job.about(Rerun, pull.Number, pull.Head.SHA))
		return nil
	case given.Finding == "" && !given.All:
		return t.reply(ctx, finding.Textf("Nothing was accepted. Write %s, with the ID of 16 characters that is shown under the finding, or %s.",
			acceptUsage, finding.Code("/accept all reason")))
	case given.Reason == "":
		return t.reply(ctx, finding.Textf("Nothing was accepted: a reason is required. Write %s in a new comment.", acceptUsage))
	default:
		return t.accept(ctx, pull)
	}
}

// assessOnly assesses a pull request for a command, which leaves the check to the review that follows.
func (t *task) assessOnly(ctx context.Context, pull *hub.Pull) (*assessment, error) {
	record, err := t.record(ctx, pull.Head.SHA)
	if err != nil {
		return nil, err
	}
	all, _, err := t.assessCommit(ctx, pull, record)
	if err != nil {
		return nil, err
	}
	return all[slices.IndexFunc(all, func(a *assessment) bool { return a.pull == pull })], nil
}

func (t *task) reply(ctx context.Context, text finding.Text) error {
	return t.post(ctx, marker.Comment{}, templates.Inline(text)+"\n")
}

// post answers the job's request, unless it has its answer.
func (t *task) post(ctx context.Context, mark marker.Comment, markdown string) error {
	mark.Kind, mark.To = marker.Reply, marker.Digest(t.job.request())
	return t.unlessRefused("a reply", t.clock.Retry(ctx, func() error {
		comments, err := t.repo.Comments(ctx, t.job.Pull)
		if err != nil || t.answered(comments) {
			return err
		}
		return t.created(t.repo.PostComment(ctx, t.job.Pull, mark.String()+markdown))
	}))
}

func (t *task) answered(comments []hub.Comment) bool {
	request := marker.Digest(t.job.request())
	return slices.ContainsFunc(comments, func(c hub.Comment) bool { return c.Ours && marker.ParseComment(c.Body).To == request })
}
