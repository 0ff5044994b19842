package fakegithub_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	fake "steadyplan/internal/fakegithub"
)

// twoHunks opens a pull request whose diff has the lines 2 to 8 and 17 to 23 of main.tf.
func twoHunks(t *testing.T) (*world, *fake.Pull) {
	t.Helper()
	w := newWorld(t, fake.Options{}, fake.Files{"main.tf": numbered(30), "same.tf": "a\n"})
	return w, w.repo.OpenPull(fake.PullOptions{Files: fake.Files{"main.tf": numbered(30, 5, 20)}})
}

func (w *world) review(comments ...object) answer {
	for i, comment := range comments {
		comments[i] = object{"path": "main.tf", "body": "text"}
		maps.Copy(comments[i], comment)
	}
	return w.post("~/pulls/1/reviews", object{"event": "COMMENT", "body": "text", "comments": comments})
}

func TestOneBadAnchorRejectsTheWholeReview(t *testing.T) {
	w, pull := twoHunks(t)
	for _, test := range []struct {
		comment   object
		complaint string
	}{
		{object{"line": 1}, "line must be part of the diff"},
		{object{"line": 9}, "line must be part of the diff"},
		{object{"position": 1}, "line must be part of the diff"},
		{object{"line": 1, "path": "same.tf"}, "path is invalid"},
		{object{"start_line": 8, "line": 17}, "same hunk"},
		{object{"start_line": 5, "line": 5}, "must precede"},
		{object{"start_line": 6, "line": 5}, "must precede"},
		{object{"subject_type": "file"}, "subjectType"},
		{object{"line": 5, "body": strings.Repeat("é", 40_000)}, "too long"},
	} {
		got := w.review(object{"line": 5}, test.comment).expect(http.StatusUnprocessableEntity).text("errors.0")
		if !strings.Contains(got, test.complaint) {
			t.Errorf("got %q, want %q", got, test.complaint)
		}
	}
	if len(pull.Reviews())+len(pull.ReviewComments()) > 0 {
		t.Error("a rejected review left something behind")
	}
	w.review(object{"line": 2}, object{"start_line": 17, "line": 23}, object{"line": 5, "side": "LEFT"}).expect(http.StatusOK)
	w.post("~/pulls/1/comments", object{"commit_id": pull.Head(), "path": "main.tf", "body": "text", "subject_type": "file"}).expect(http.StatusCreated)
	w.get("~/pulls/1/comments").has(object{"#": 4, "1.start_line": 17, "3.line": nil})
}

func TestAReviewWithoutAnEventBlocksTheNext(t *testing.T) {
	w, _ := twoHunks(t)
	w.post("~/pulls/1/reviews", object{"event": "COMMENT"}).expect(http.StatusUnprocessableEntity)
	w.post("~/pulls/1/reviews", object{"body": "text"}).has(object{"state": "PENDING"})
	w.review().expect(http.StatusUnprocessableEntity)
}

func TestAPushMovesOrOutdatesComments(t *testing.T) {
	w, pull := twoHunks(t)
	old := pull.Head()
	w.review(object{"line": 5}, object{"start_line": 19, "line": 21})
	pull.Push(fake.Files{"main.tf": "new\n" + numbered(30, 20)})
	w.get("~/pulls/1/comments").has(object{"0.line": nil, "0.original_line": 5, "1.start_line": 20, "1.line": 22})

	late := object{"commit_id": old, "path": "main.tf", "body": "text", "line": 5}
	w.post("~/pulls/1/comments", late).expect(http.StatusCreated).has(object{"line": nil, "commit_id": old})
	late["commit_id"] = w.repo.Commit("other", nil)
	w.post("~/pulls/1/comments", late).expect(http.StatusUnprocessableEntity)
}

func TestASuggestionReplacesExactlyTheCommentedLines(t *testing.T) {
	for _, test := range []struct{ file, body, want string }{
		{"a\nb\nc\nd\n", "Try:\n```suggestion\nx\n\ny\n```\nmore", "a\nx\n\ny\nd\n"},
		{"a\nb\nc\nd\n", "```suggestion\n```", "a\nd\n"},
		{"a\nb\nc\nd\n", "````suggestion\n```\n````", "a\n```\nd\n"},
		{"a\r\nb\r\nc\r\n", "```suggestion\nx\n```", "a\r\nx\r\n"},
		{"a\nb\nc", "```suggestion\nx\n```", "a\nx"},
		{"a\nb\nc\n", "````diff\n```suggestion\nx\n```\n````", ""},
		{"a\nb\nc\n", "```suggestion\nb\nc\n```", ""},
	} {
		w := newWorld(t, fake.Options{}, nil)
		pull := w.repo.OpenPull(fake.PullOptions{Files: fake.Files{"main.tf": test.file}})
		w.review(object{"start_line": 2, "line": 3, "body": test.body}).expect(http.StatusOK)
		id := pull.ReviewComments()[0].ID
		err := pull.ApplySuggestion(id)
		if got := pull.Files()["main.tf"]; (err != nil) != (test.want == "") || err == nil && got != test.want {
			t.Errorf("%q on %q gives %q, %v; want %q", test.body, test.file, got, err, test.want)
		}
		if pull.ApplySuggestion(id) == nil {
			t.Errorf("%q applies twice", test.body)
		}
	}
}

func TestCommentsPageInOrder(t *testing.T) {
	w, pull := twoHunks(t)
	for i := range 130 {
		pull.Comment(fake.Reader, fmt.Sprint(i))
	}
	w.get("~/issues/1/comments").has(object{"#": 30})
	first := w.get("~/issues/1/comments?per_page=500").has(object{"#": 100, "0.body": 0})
	if last := w.get("%s", first.nextPage()).has(object{"#": 30, "29.body": 129}); last.nextPage() != "" {
		t.Error("the last page has a next")
	}
}

func TestCommentsAreCappedInBytesAndReactionsDoNotRepeat(t *testing.T) {
	w, pull := twoHunks(t)
	w.post("~/issues/1/comments", object{"body": strings.Repeat("é", 32_769)}).expect(http.StatusUnprocessableEntity)
	w.post("~/issues/1/comments", object{"body": strings.Repeat("é", 32_768)}).expect(http.StatusCreated)
	w.lastEvent("issue_comment").has(object{"sender.type": "Bot", "comment.user.login": "steadyplan[bot]", "issue.number": 1})

	theirs := fmt.Sprint("~/issues/comments/", pull.Comment(fake.Reader, "/recheck"))
	w.post(theirs+"/reactions", object{"content": "eyes"}).expect(http.StatusCreated)
	w.post(theirs+"/reactions", object{"content": "eyes"}).expect(http.StatusOK)
	w.post(theirs+"/reactions", object{"content": "wave"}).expect(http.StatusUnprocessableEntity)
	w.expectViolations(0)

	w.patch(theirs, object{"body": "mine"}).expect(http.StatusOK)
	w.lastEvent("issue_comment").has(object{"action": "edited", "changes.body.from": "/recheck"})
	w.expectViolations(1)
}
