package fakegithub

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// ReviewComment is an inline comment. The first of a thread carries the thread's state.
type ReviewComment struct {
	ID        int64
	ReviewID  int64
	InReplyTo int64
	Author    string
	Body      string

	// Where it was made. StartLine is 0 for one line, and Line too for a whole file.
	CommitID        string
	Path            string
	StartLine, Line int
	Side            string
	Hunk            Hunk // up to the commented line

	Outdated  bool // its lines have changed since
	Resolved  bool
	Minimized bool

	pull             *Pull
	shift            int // how far its lines have moved since
	resolver         string
	created, updated time.Time
}

// ReviewComments returns the inline comments, oldest first.
func (p *Pull) ReviewComments() []ReviewComment {
	defer p.s.lock()()
	return copies(p.reviewComments)
}

// Reply answers an inline comment as a user.
func (p *Pull) Reply(commentID int64, author, body string) {
	defer p.s.lock()()
	p.Repo.findReviewComment(commentID).reply(author, body)
}

// SetResolved resolves or reopens the thread that an inline comment starts, as a user.
func (p *Pull) SetResolved(commentID int64, login string, resolved bool) {
	defer p.s.lock()()
	comment := p.Repo.findReviewComment(commentID)
	comment.Resolved, comment.resolver = resolved, login
}

func (r *Repo) findReviewComment(id int64) *ReviewComment {
	for _, p := range r.pulls {
		if found := find(p.reviewComments, func(c *ReviewComment) bool { return c.ID == id }); found != nil {
			return found
		}
	}
	return nil
}

func (c *ReviewComment) reply(author, body string) *ReviewComment {
	reply := *c
	reply.Author, reply.Body, reply.InReplyTo = author, body, cmp.Or(c.InReplyTo, c.ID)
	reply.Resolved, reply.Minimized = false, false
	c.pull.submit(Review{Author: author, State: "COMMENTED", CommitID: c.CommitID}, &reply)
	return &reply
}

func (c *ReviewComment) firstLine() int { return cmp.Or(c.StartLine, c.Line) }

// follow finds the commented lines in a new head. If they changed or came apart, the comment is outdated.
func (c *ReviewComment) follow(head *commit) {
	before, after := c.pull.Repo.commits[c.CommitID].files[c.Path], head.files[c.Path]
	c.shift, c.Outdated = 0, before != after
	if !c.Outdated || before == nil || after == nil {
		return
	}
	if c.Line == 0 || c.Side == "LEFT" {
		c.Outdated = before.sha != after.sha
		return
	}
	c.Outdated = false
	for _, line := range AlignLines(before.content, after.content) {
		if line.Old == c.firstLine() {
			c.shift = line.New - line.Old
		}
		if line.Old >= c.firstLine() && line.Old <= c.Line && (line.New == 0 || line.New-line.Old != c.shift) {
			c.Outdated = true
		}
	}
}

// current returns where one of the comment's lines is now, or null.
func (c *ReviewComment) current(line int) any {
	if c.Outdated || line == 0 {
		return nil
	}
	return line + c.shift
}

func (c *ReviewComment) subjectType() string {
	if c.Line == 0 {
		return "file"
	}
	return "line"
}

func (c *ReviewComment) url() string {
	return c.pull.Repo.webURL("/pull/%d#discussion_r%d", c.pull.Number, c.ID)
}

func (c *ReviewComment) json() object {
	p := c.pull
	comment := object{
		"id": c.ID, "node_id": nodeID("PRRC", c.ID), "pull_request_review_id": c.ReviewID, "html_url": c.url(),
		"user": p.s.userJSON(c.Author), "body": c.Body, "path": c.Path, "side": c.Side, "subject_type": c.subjectType(),
		"diff_hunk": strings.TrimSuffix(c.Hunk.String(), "\n"),
		"commit_id": p.head.sha, "original_commit_id": c.CommitID,
		"line": c.current(c.Line), "original_line": orNull(c.Line),
		"start_line": c.current(c.StartLine), "original_start_line": orNull(c.StartLine),
		"created_at": stamp(c.created), "updated_at": stamp(c.updated),
	}
	if c.Outdated {
		comment["commit_id"] = c.CommitID
	}
	if c.InReplyTo != 0 {
		comment["in_reply_to_id"] = c.InReplyTo
	}
	return comment
}

func (c *call) listReviewComments() reply {
	return page(c, c.pull.reviewComments, (*ReviewComment).json)
}

func (c *call) updateReviewComment() reply {
	comment := c.repo.findReviewComment(c.number("id"))
	if comment == nil {
		return notFound()
	}
	return c.withBody(func(body string) reply {
		c.mustOwn(comment.Author)
		comment.Body, comment.updated = body, c.now()
		return ok(comment.json())
	})
}

func (c *call) deleteReviewComment() reply {
	comment := c.repo.findReviewComment(c.number("id"))
	if comment == nil {
		return notFound()
	}
	c.mustOwn(comment.Author)
	p := comment.pull
	p.reviewComments = slices.DeleteFunc(p.reviewComments, func(other *ReviewComment) bool { return other == comment })
	return noContent()
}
