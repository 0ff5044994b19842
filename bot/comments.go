package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
	"steadyplan/bot/suggest"
	"steadyplan/checks/finding"
	"steadyplan/templates"
)

const (
	mostLineComments = 30
	lineCommentBytes = 20_000
	mostKeys         = 30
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

// placed is a finding and its place in the diff, which is zero if it has none.
type placed struct {
	finding.Finding
	at suggest.Placement
}

func (p placed) suggestionDigest() string {
	if p.at.Suggestion == nil {
		return ""
	}
	return marker.Digest(fmt.Sprintf("%q %q", p.at.File, *p.at.Suggestion))
}

// writeLineComments gives each finding at most one comment in the life of the pull request, and keeps that one true.
func (t *task) writeLineComments(ctx context.Context, a *assessment) error {
	if len(a.report.Findings) == 0 && !a.verdict.Complete {
		return nil
	}
	placer := suggest.Placer{Head: a.head, Diff: a.diff}
	findings := make([]placed, len(a.report.Findings))
	for i, f := range a.report.Findings {
		if findings[i].Finding = f; f.Accepted == nil {
			findings[i].at, _ = placer.Place(f)
		}
	}
	if err := t.store.Fault(); err != nil {
		return err
	}
	threads := map[bool][]int64{}
	err := t.clock.Retry(ctx, func() error {
		existing, err := t.repo.LineComments(ctx, a.pull.Number)
		if err != nil {
			return err
		}
		edits, fresh := planLineComments(existing, findings, a.verdict.Complete)
		for _, edit := range edits {
			if edit.retires || edit.revives {
				threads[edit.retires] = append(threads[edit.retires], edit.id)
			}
			if err := t.unlessRefused("an edit", t.repo.EditLineComment(ctx, edit.id, edit.body)); err != nil {
				return err
			}
		}
		if len(fresh) == 0 {
			return nil
		}
		return t.repo.PostReview(ctx, a.pull.Number, a.sha, "steadyplan has findings on these lines. Its comment has the whole report.", fresh)
	})
	for resolved, comments := range threads {
		// The edit has said it all; folding the thread away is a courtesy that needs contents: write.
		if err := t.repo.SetResolved(ctx, a.pull.Number, comments, resolved); err != nil {
			t.log.Debug("left threads as they were", "error", err)
		}
	}
	return t.unlessRefused("the review", err)
}

type commentEdit struct {
	id               int64
	body             string
	retires, revives bool
}

func planLineComments(existing []hub.Comment, findings []placed, complete bool) (edits []commentEdit, fresh []hub.LineComment) {
	posted, live := map[string]bool{}, 0
	for _, comment := range existing {
		mark := marker.ParseComment(comment.Body)
		if !comment.Ours || mark.Kind != marker.Finding {
			continue
		}
		posted[mark.Finding] = true
		wasRetired, body := mark.Retired, strings.ReplaceAll(comment.Body, "\r\n", "\n")
		if at := slices.IndexFunc(findings, func(p placed) bool { return p.ID == mark.Finding }); at >= 0 {
			mark.Retired = findings[at].Accepted != nil
			body = lineComment(mark, findings[at])
		} else if complete && !mark.Retired {
			mark.Retired = true
			_, rest, _ := strings.Cut(body, "\n")
			summary, _, _ := strings.Cut(rest, "\n")
			body = mark.String() + "**Outdated:** the latest plans no longer have this finding.\n\n> " + summary + "\n"
		}
		if !sameText(comment.Body, body) {
			edits = append(edits, commentEdit{comment.ID, body, mark.Retired && !wasRetired, wasRetired && !mark.Retired})
		}
		if !mark.Retired {
			live++
		}
	}
	for _, p := range findings {
		if p.at.File == "" || posted[p.ID] || live+len(fresh) >= mostLineComments {
			continue
		}
		posted[p.ID] = true
		mark := marker.Comment{Kind: marker.Finding, Finding: p.ID, Suggestion: p.suggestionDigest()}
		comment := hub.LineComment{Path: p.at.File, Line: p.at.Last, Body: lineComment(mark, p)}
		if p.at.First < p.at.Last {
			comment.StartLine = p.at.First
		}
		fresh = append(fresh, comment)
	}
	return edits, fresh
}

// lineComment holds a suggestion only while that is still the edit for which the comment's lines were chosen.
func lineComment(mark marker.Comment, p placed) string {
	options := templates.Options{Budget: lineCommentBytes, Commands: true}
	if mark.Suggestion != "" && mark.Suggestion == p.suggestionDigest() {
		p.Fix = nil
		return mark.String() + templates.FindingMarkdown(p.Finding, options) + "\n" + templates.Fence("suggestion", p.at.Suggestion.New)
	}
	body := mark.String() + templates.FindingMarkdown(p.Finding, options)
	if len(p.Keys) > 0 && p.Accepted == nil {
		keys := templates.Inline(finding.Textf("Keys for %s: %s.", finding.Code("for_each"), finding.Names(p.Keys, mostKeys)))
		if len(keys) <= lineCommentBytes {
			body += "\n" + keys + "\n"
		}
	}
	return body
}
