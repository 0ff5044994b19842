package bot

import (
	"context"
	"slices"
	"strings"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
)

// writeReport keeps the one comment up to date. A pull request that never had a finding gets none.
func (t *task) writeReport(ctx context.Context, a *assessment) error {
	body := marker.Comment{Kind: marker.Report}.String() + a.markdown()
	return t.unlessRefused("the comment", t.clock.Retry(ctx, func() error {
		comments, err := t.repo.Comments(ctx, a.pull.Number)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(comments, func(c hub.Comment) bool { return c.Ours && marker.ParseComment(c.Body).Kind == marker.Report })
		switch {
		case at < 0 && len(a.report.Findings) > 0:
			return t.repo.PostComment(ctx, a.pull.Number, body)
		case at >= 0 && !sameText(comments[at].Body, body):
			return t.repo.EditComment(ctx, comments[at].ID, body)
		default:
			return nil
		}
	}))
}

// unlessRefused lets the review go on when GitHub will not take a comment: the check says everything too.
func (t *task) unlessRefused(what string, err error) error {
	if hub.Refused(err) {
		t.log.Warn("GitHub refused "+what, "error", err)
		return nil
	}
	return err
}

func sameText(a, b string) bool {
	return strings.TrimSpace(strings.ReplaceAll(a, "\r\n", "\n")) == strings.TrimSpace(b)
}
