package hub

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// Comment is a comment on a pull request or on a line of its diff.
type Comment struct {
	ID      int64
	NodeID  string `json:"node_id"`
	Body    string
	User    User
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
	// InReplyTo is the line comment that starts this one's thread, or 0.
	InReplyTo int64 `json:"in_reply_to_id"`
	// Ours is set when the App wrote it.
	Ours bool `json:"-"`
}

// Edited reports whether the comment's text has changed since it was posted. Any writer can edit anybody's comment.
func (r *Repo) Edited(ctx context.Context, comment Comment) bool {
	if comment.Created.IsZero() || !comment.Updated.After(comment.Created) {
		return false
	}
	// GitHub does not promise that only an edit moves updated_at, so ask. With no answer, it counts as one.
	const query = `query($id: ID!) { node(id: $id) { ... on IssueComment { lastEditedAt } } }`
	var data struct {
		Node struct{ LastEditedAt json.RawMessage }
	}
	err := r.graphQL(ctx, query, map[string]any{"id": comment.NodeID}, &data)
	return err != nil || string(data.Node.LastEditedAt) != "null"
}

// LineComment is a new comment on lines of the head. StartLine is 0 for a single line.
type LineComment struct {
	Path            string
	StartLine, Line int
	Body            string
}

// Comments lists a pull request's conversation, oldest first.
func (r *Repo) Comments(ctx context.Context, pull int) ([]Comment, error) {
	return r.comments(ctx, r.path("/issues/%d/comments", pull))
}

// LineComments lists the comments on a pull request's diff.
func (r *Repo) LineComments(ctx context.Context, pull int) ([]Comment, error) {
	return r.comments(ctx, r.path("/pulls/%d/comments", pull))
}

func (r *Repo) comments(ctx context.Context, path string) ([]Comment, error) {
	login, err := r.app.Login(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := list[Comment](ctx, r.client, path, nil)
	for i := range comments {
		comments[i].Ours = strings.EqualFold(comments[i].User.Login, login)
	}
	return comments, err
}

// PostComment adds to the conversation. After an error it may have landed, so look before posting again.
func (r *Repo) PostComment(ctx context.Context, pull int, body string) error {
	return r.write(ctx, http.MethodPost, r.path("/issues/%d/comments", pull), map[string]string{"body": body})
}

// EditComment rewrites a comment in the conversation.
func (r *Repo) EditComment(ctx context.Context, id int64, body string) error {
	return r.edit(ctx, http.MethodPatch, r.path("/issues/comments/%d", id), map[string]string{"body": body})
}

// EditLineComment rewrites a comment on the diff.
func (r *Repo) EditLineComment(ctx context.Context, id int64, body string) error {
	return r.edit(ctx, http.MethodPatch, r.path("/pulls/comments/%d", id), map[string]string{"body": body})
}

// DeleteComment removes a comment from the conversation.
func (r *Repo) DeleteComment(ctx context.Context, id int64) error {
	return r.edit(ctx, http.MethodDelete, r.path("/issues/comments/%d", id), nil)
}

// DeleteLineComment removes a comment from the diff.
func (r *Repo) DeleteLineComment(ctx context.Context, id int64) error {
	return r.edit(ctx, http.MethodDelete, r.path("/pulls/comments/%d", id), nil)
}

// React puts a reaction on a comment in the conversation.
func (r *Repo) React(ctx context.Context, comment int64, reaction string) error {
	return r.write(repeatable(ctx), http.MethodPost, r.path("/issues/comments/%d/reactions", comment), map[string]string{"content": reaction})
}

// PostReview posts comments on a commit's lines, all or none, with one notification.
func (r *Repo) PostReview(ctx context.Context, pull int, sha, body string, comments []LineComment) error {
	drafts := make([]map[string]any, len(comments))
	for i, comment := range comments {
		drafts[i] = map[string]any{"path": comment.Path, "body": comment.Body, "line": comment.Line, "side": "RIGHT"}
		if comment.StartLine != 0 {
			drafts[i]["start_line"], drafts[i]["start_side"] = comment.StartLine, "RIGHT"
		}
	}
	return r.write(ctx, http.MethodPost, r.path("/pulls/%d/reviews", pull),
		map[string]any{"commit_id": sha, "event": "COMMENT", "body": body, "comments": drafts})
}
