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
// It reports whether more than mostEdits were due.
func (t *task) writeLineComments(ctx context.Context, a *assessment, mostEdits int) (editsLeft bool, err error) {
	if len(a.report.Findings) == 0 && !a.verdict.Complete {
		return false, nil
	}
	threads := map[bool][]hub.Comment{}
	err = t.clock.Retry(ctx, func() error {
		existing, err := t.repo.LineComments(ctx, a.pull.Number)
		if err == nil {
			existing, err = t.withoutDoubles(ctx, existing, t.repo.DeleteLineComment)
		}
		if err != nil {
			return err
		}
		edits, fresh := a.planLineComments(existing)
		if err := t.store.Fault(); err != nil {
			return err
		}
		editsLeft = len(edits) > mostEdits
		for _, edit := range edits[:min(len(edits), mostEdits)] {
			if edit.retires || edit.revives {
				threads[edit.retires] = append(threads[edit.retires], edit.comment)
			}
			if err := t.unlessRefused("an edit", t.repo.EditLineComment(ctx, edit.comment.ID, edit.body)); err != nil {
				return err
			}
		}
		if len(fresh) == 0 {
			return nil
		}
		return t.created(t.repo.PostReview(ctx, a.pull.Number, a.sha, "steadyplan has findings on these lines. Its comment has the whole report.", fresh))
	})
	for resolved, comments := range threads {
		// The edit has said it all; folding the thread away is a courtesy. Resolving needs contents: write.
		err := t.repo.SetResolved(ctx, a.pull.Number, comments, resolved)
		if err != nil || !resolved {
			err = t.repo.SetMinimized(ctx, comments, resolved)
		}
		if err != nil {
			t.log.Debug("left threads as they were", "error", err)
		}
	}
	return editsLeft, t.unlessRefused("the review", err)
}

type commentEdit struct {
	comment          hub.Comment
	body             string
	retires, revives bool
}

// planLineComments returns what must be written for the comments to match the report.
func (a *assessment) planLineComments(existing []hub.Comment) (edits []commentEdit, fresh []hub.LineComment) {
	existing = slices.DeleteFunc(existing, func(c hub.Comment) bool { return !c.Ours || marker.ParseComment(c.Body).Kind != marker.Finding })
	posted := map[string]bool{}
	for _, comment := range existing {
		posted[marker.ParseComment(comment.Body).Finding] = true
	}
	placer, present := suggest.Placer{Head: a.source, Diff: a.diff}, map[string]placed{}
	for _, f := range a.report.Findings {
		onlyInforms := f.Severity == finding.Notice && f.Fix == nil && len(f.Keys) == 0
		if !posted[f.ID] && (onlyInforms || len(fresh) == mostLineComments) {
			continue
		}
		p := placed{Finding: f}
		if f.Accepted == nil {
			p.at, _ = placer.Place(f)
		}
		if _, twice := present[f.ID]; !twice && !posted[f.ID] && p.at.File != "" {
			fresh = append(fresh, p.newComment())
		}
		present[f.ID] = p
	}
	room := mostLineComments
	for _, comment := range existing {
		mark, body := marker.ParseComment(comment.Body), strings.ReplaceAll(comment.Body, "\r\n", "\n")
		wasRetired := mark.Retired
		if p, ok := present[mark.Finding]; ok {
			mark.Retired = p.Accepted != nil
			body = lineComment(mark, p)
		} else if a.verdict.Complete && !mark.Retired {
			mark.Retired = true
			_, rest, _ := strings.Cut(body, "\n")
			summary, _, _ := strings.Cut(rest, "\n")
			body = mark.String() + "**Outdated:** the latest plans no longer have this finding.\n\n> " + summary + "\n"
		}
		if !sameText(comment.Body, body) {
			edits = append(edits, commentEdit{comment, body, mark.Retired && !wasRetired, wasRetired && !mark.Retired})
		}
		if !mark.Retired {
			room--
		}
	}
	return edits, fresh[:min(len(fresh), max(room, 0))]
}

func (p placed) newComment() hub.LineComment {
	mark := marker.Comment{Kind: marker.Finding, Finding: p.ID, Suggestion: p.suggestionDigest()}
	comment := hub.LineComment{Path: p.at.File, Line: p.at.Last, Body: lineComment(mark, p)}
	if p.at.First < p.at.Last {
		comment.StartLine = p.at.First
	}
	return comment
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
