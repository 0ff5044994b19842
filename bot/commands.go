package bot

import (
	"context"
	"slices"
	"strings"

	"steadyplan/bot/command"
	"steadyplan/bot/gate"
	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
	"steadyplan/checks/finding"
	"steadyplan/templates"
)

const (
	mostMarkBytes = 40_000
	mostNames     = 10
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
	case given.Finding == "":
		return t.reply(ctx, finding.Textf("Nothing was accepted. Write %s, with the ID of 16 characters that is shown under the finding.", acceptUsage))
	case given.Reason == "":
		return t.reply(ctx, finding.Textf("Nothing was accepted: a reason is required. Write %s in a new comment.", acceptUsage))
	default:
		return t.accept(ctx, pull)
	}
}

func (t *task) accept(ctx context.Context, pull *hub.Pull) error {
	given := t.job.Command
	comments, err := t.repo.Comments(ctx, pull.Number)
	if err != nil {
		return err
	}
	t.follow(t.job.about(Review, pull.Number, pull.Head.SHA))
	if t.answered(comments) {
		return nil
	}
	if slices.ContainsFunc(comments, func(c hub.Comment) bool {
		// Timestamps have whole seconds, so a quick edit shows only in the text.
		now, _ := command.Parse(c.Body)
		return c.ID == t.job.CommentID && !c.Ours && (now != *given || t.repo.Edited(ctx, c))
	}) {
		return t.reply(ctx, finding.Textf("An edited comment accepts nothing. Write %s in a new one.", acceptUsage))
	}
	a, err := t.assessOnly(ctx, pull)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(a.report.Findings, func(f finding.Finding) bool { return f.ID == given.Finding })
	if at < 0 {
		return t.reply(ctx, finding.Textf("Nothing was accepted: the plans of %s that can be read now have no finding %s. An ID changes when its finding does.",
			short(a.sha), finding.Code(given.Finding)))
	}
	f := a.report.Findings[at]
	if !gate.Acceptable(f) {
		return t.reply(ctx, finding.Textf("A failed plan cannot be accepted: nothing in it was checked. Mend the error and plan again."))
	}
	mark := marker.Comment{Accepted: &marker.Acceptance{
		Finding: f.ID, By: t.job.Sender, Reason: given.Reason, Rule: f.Rule, Roots: f.Roots, Labels: f.Labels, Addresses: f.Addresses,
	}}
	if len(mark.String()) > mostMarkBytes {
		mark.Accepted.Roots, mark.Accepted.Labels, mark.Accepted.Addresses = nil, nil, nil
	}
	return t.post(ctx, mark, acceptanceReply(f, t.job.Sender, given.Reason))
}

func acceptanceReply(f finding.Finding, by, reason string) string {
	text := templates.Inline(finding.Textf("Finding %s was accepted by %s: %s", finding.Code(f.ID), finding.Code(by), reason)) + "\n\n"
	for _, row := range []struct {
		heading string
		names   []string
	}{{"Rule", []string{f.Rule}}, {"Root", f.Roots}, {"Plan", f.Labels}, {"Addresses", f.Addresses}} {
		const mostNameBytes = 300
		var names []string
		for _, name := range row.names {
			names = append(names, templates.Truncate(templates.Printable(name), mostNameBytes))
		}
		if len(names) > 0 {
			text += "- " + row.heading + ": " + templates.Inline(finding.Names(names, mostNames)) + "\n"
		}
	}
	return text + "\n<sub>This lapses if the finding changes. To take it back, delete this comment.</sub>\n"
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
		return t.repo.PostComment(ctx, t.job.Pull, mark.String()+markdown)
	}))
}

func (t *task) answered(comments []hub.Comment) bool {
	request := marker.Digest(t.job.request())
	return slices.ContainsFunc(comments, func(c hub.Comment) bool { return c.Ours && marker.ParseComment(c.Body).To == request })
}
