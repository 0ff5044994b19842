package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"steadyplan/bot/command"
	"steadyplan/bot/gate"
	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
)

var failedPlanStays = finding.Textf("A failed plan cannot be accepted: nothing in it was checked. Mend the error and plan again.")

// accept answers /accept with a reply that is also the record.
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
	if !mayAccept(a.settings, t.job.Sender, pull) {
		return t.reply(ctx, finding.Textf("Nothing was accepted: under %s in %s, a writer other than the author must accept.",
			finding.Code("by_author: false"), finding.Code(config.Path)))
	}
	chosen, refusal := a.findingsNamed(given.IDs())
	if given.All {
		chosen, refusal = a.errorsShownBefore(t.job.CommentID, comments)
	}
	if refusal != nil {
		return t.reply(ctx, refusal)
	}
	mark, text := acceptanceReply(chosen, t.job.Sender, given.Reason, given.All && a.planFailed())
	return t.post(ctx, mark, text)
}

func mayAccept(settings config.Config, login string, pull *hub.Pull) bool {
	return settings.AcceptByAuthor || !strings.EqualFold(login, pull.User.Login)
}

func (a *assessment) planFailed() bool {
	return slices.ContainsFunc(a.report.Findings, func(f finding.Finding) bool { return !gate.Acceptable(f) })
}

// findingsNamed returns all of the findings, or why none is accepted.
func (a *assessment) findingsNamed(ids []string) (named []finding.Finding, refusal finding.Text) {
	var unknown []string
	for _, id := range ids {
		switch at := slices.IndexFunc(a.report.Findings, func(f finding.Finding) bool { return f.ID == id }); {
		case at < 0:
			unknown = append(unknown, id)
		case !gate.Acceptable(a.report.Findings[at]):
			return nil, finding.Sentences(finding.Textf("Nothing was accepted."), failedPlanStays)
		default:
			named = append(named, a.report.Findings[at])
		}
	}
	if len(unknown) > 0 {
		return nil, finding.Textf("Nothing was accepted: the plans of %s that can be read now have no finding %s. An ID changes when its finding does.",
			short(a.sha), finding.Names(unknown, mostNames))
	}
	return named, nil
}

// errorsShownBefore returns the errors that still block, if they are what the report showed when a comment was written.
func (a *assessment) errorsShownBefore(commentID int64, comments []hub.Comment) (open []finding.Finding, refusal finding.Text) {
	open = slices.DeleteFunc(slices.Clone(a.report.Findings), func(f finding.Finding) bool { return !f.Blocks() || !gate.Acceptable(f) })
	_, shown := findReport(comments)
	switch {
	case len(open) == 0 && a.planFailed():
		return nil, failedPlanStays
	case len(open) == 0:
		return nil, finding.Textf("Nothing was accepted: the plans of %s that can be read now have no error left to accept.", short(a.sha))
	case shown.Errors != a.errorsDigest() || commentID <= shown.After:
		return nil, finding.Textf("Nothing was accepted: the errors of %s may not be those that the report showed when you wrote. Read it again, then repeat the command.",
			short(a.sha))
	default:
		return open, nil
	}
}

// errorsDigest names the commit's errors, accepted or not. It is empty when there are none.
func (a *assessment) errorsDigest() string {
	var ids []string
	for _, f := range a.report.Findings {
		if f.Severity == finding.Error {
			ids = append(ids, f.ID)
		}
	}
	if ids == nil {
		return ""
	}
	slices.Sort(ids)
	return marker.Digest(fmt.Sprint(a.sha, ids))
}

// withAcceptances returns a copy of the report in which what writers accepted is marked.
func (t *task) withAcceptances(ctx context.Context, a *assessment, report *checks.Report, since time.Time) (*checks.Report, error) {
	var pulls []int
	var err error
	switch {
	case len(report.Findings) == 0:
	case a.pull != nil:
		pulls = []int{a.pull.Number}
	default:
		if pulls, err = t.groupMembers(ctx, a, since); err != nil {
			return nil, err
		}
	}
	var all []marker.Acceptance
	for _, pull := range pulls {
		records, err := t.acceptances(ctx, a, pull)
		if err != nil {
			return nil, err
		}
		all = append(all, records...)
	}
	return gate.Accept(report, all, a.pull == nil), nil
}

// acceptances returns the records on one pull request that count under the config as it is now.
func (t *task) acceptances(ctx context.Context, a *assessment, number int) ([]marker.Acceptance, error) {
	comments, err := t.repo.Comments(ctx, number)
	if err != nil {
		return nil, err
	}
	var records []marker.Acceptance
	for _, comment := range comments {
		if mark := marker.ParseComment(comment.Body); mark.Accepted != nil && comment.Ours && !t.repo.Edited(ctx, comment) {
			records = append(records, mark.Acceptances()...)
		}
	}
	if len(records) == 0 || a.settings.AcceptByAuthor {
		return records, nil
	}
	pull := a.pull
	if pull == nil {
		if pull, err = t.repo.Pull(ctx, number); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(records, func(record marker.Acceptance) bool { return !mayAccept(a.settings, record.By, pull) }), nil
}
