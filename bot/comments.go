package bot

import (
	"context"
	"strings"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
)

// writeReport keeps the one comment up to date. A pull request that never earned one gets none.
func (t *task) writeReport(ctx context.Context, a *assessment) error {
	text, errorsShown := a.markdown(), a.errorsDigest()
	return t.unlessRefused("the comment", t.clock.Retry(ctx, func() error {
		comments, err := t.repo.Comments(ctx, a.pull.Number)
		if err == nil {
			comments, err = t.withoutDoubles(ctx, comments, t.repo.DeleteComment)
		}
		if err != nil {
			return err
		}
		at, mark := findReport(comments)
		if mark.Errors != errorsShown {
			mark.Errors, mark.After = errorsShown, 0
			for _, comment := range comments {
				mark.After = max(mark.After, comment.ID)
			}
		}
		switch body := mark.String() + text; {
		case at < 0 && a.earnsComment():
			return t.created(t.repo.PostComment(ctx, a.pull.Number, body))
		case at >= 0 && !sameText(comments[at].Body, body):
			return t.repo.EditComment(ctx, comments[at].ID, body)
		default:
			return nil
		}
	}))
}

func (a *assessment) earnsComment() bool {
	_, notable := a.report.Destroyed()
	return len(a.report.Findings) > 0 || notable > 0 && !a.settings.OnlyFindings
}

// findReport returns where the report is, or -1, and its mark.
func findReport(comments []hub.Comment) (int, marker.Comment) {
	for i, comment := range comments {
		if mark := marker.ParseComment(comment.Body); comment.Ours && mark.Kind == marker.Report {
			return i, mark
		}
	}
	return -1, marker.Comment{Kind: marker.Report}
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
