package fakegithub

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
)

// Review is a submitted or pending review.
type Review struct {
	ID       int64
	Author   string
	Body     string
	State    string // COMMENTED, APPROVED, CHANGES_REQUESTED or PENDING
	CommitID string
}

// Reviews returns the reviews, oldest first.
func (p *Pull) Reviews() []Review {
	defer p.s.lock()()
	return slices.Clone(p.reviews)
}

// draftComment is an inline comment as a client sends it.
type draftComment struct {
	Path        string `json:"path"`
	Body        string `json:"body"`
	Line        int    `json:"line"`
	Side        string `json:"side"`
	StartLine   *int   `json:"start_line"`
	StartSide   string `json:"start_side"`
	SubjectType string `json:"subject_type"`
}

// anchor places a draft in the diff at a commit, or says why GitHub would refuse it.
func (p *Pull) anchor(draft draftComment, at *commit) (*ReviewComment, string) {
	if problem := bodyProblem(draft.Body); problem != "" {
		return nil, problem
	}
	diffs := p.diffAt(at)
	file := slices.IndexFunc(diffs, func(d FileDiff) bool { return d.Path == draft.Path })
	if file < 0 {
		return nil, "Pull request review thread path is invalid"
	}
	comment := &ReviewComment{
		Author: p.s.app.Login(), Body: draft.Body, Path: draft.Path, CommitID: at.sha,
		Side: cmp.Or(draft.Side, "RIGHT"), pull: p,
	}
	if draft.SubjectType == "file" {
		return comment, ""
	}
	if comment.Side != "RIGHT" && comment.Side != "LEFT" {
		return nil, "Pull request review thread side is invalid"
	}
	for _, hunk := range diffs[file].Hunks {
		index := func(side string, number int) int {
			return slices.IndexFunc(hunk, func(l DiffLine) bool { return number > 0 && l.on(side) == number })
		}
		last := index(comment.Side, draft.Line)
		if last < 0 {
			continue
		}
		comment.Line, comment.Hunk = draft.Line, hunk[:last+1]
		if draft.StartLine == nil {
			return comment, ""
		}
		comment.StartLine = *draft.StartLine
		switch first := index(cmp.Or(draft.StartSide, comment.Side), comment.StartLine); {
		case first < 0:
			return nil, "Pull request review thread start line must be part of the same hunk as the line."
		case first >= last:
			return nil, "Pull request review thread start line must precede the end line."
		}
		return comment, ""
	}
	return nil, "Pull request review thread line must be part of the diff"
}

// commitToReview returns a commit that is or was in the pull request, by default its head; or nil.
func (p *Pull) commitToReview(sha string) *commit {
	if sha == "" {
		return p.head
	}
	return find(p.heads, func(c *commit) bool { return c.sha == sha })
}

func (p *Pull) submit(review Review, comments ...*ReviewComment) Review {
	review.ID = p.s.nextID()
	p.reviews = append(p.reviews, review)
	for _, comment := range comments {
		comment.ID, comment.ReviewID = p.s.nextID(), review.ID
		comment.created, comment.updated = p.s.now(), p.s.now()
		comment.follow(p.head)
		p.reviewComments = append(p.reviewComments, comment)
	}
	return review
}

// rejectReview is the 422 of a whole review, whose errors are strings and name no comment.
func rejectReview(problem string) reply {
	return reply{status: http.StatusUnprocessableEntity, body: object{"message": "Unprocessable Entity", "errors": []string{problem}}}
}

func (c *call) createReview() reply {
	var in struct {
		CommitID string `json:"commit_id"`
		Event    string
		Body     string
		Comments []draftComment
	}
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	states := map[string]string{"": "PENDING", "COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
	at := c.pull.commitToReview(in.CommitID)
	switch {
	case at == nil:
		return rejectReview("The commitOID is not part of the pull request")
	case states[in.Event] == "":
		return rejectReview("Event is invalid")
	case slices.ContainsFunc(c.pull.reviews, func(r Review) bool { return r.State == "PENDING" }):
		return rejectReview("User can only have one pending review per pull request")
	case (in.Body != "" || in.Event == "COMMENT" || in.Event == "REQUEST_CHANGES") && bodyProblem(in.Body) != "":
		return rejectReview(bodyProblem(in.Body))
	}
	var comments []*ReviewComment
	for _, draft := range in.Comments {
		if draft.SubjectType != "" {
			return rejectReview("subjectType is not defined on DraftPullRequestReviewThread")
		}
		comment, problem := c.pull.anchor(draft, at)
		if problem != "" {
			return rejectReview(problem)
		}
		comments = append(comments, comment)
	}
	review := Review{Author: c.app.Login(), Body: in.Body, State: states[in.Event], CommitID: at.sha}
	return ok(c.reviewJSON(c.pull.submit(review, comments...)))
}

func (c *call) createReviewComment() reply {
	var in struct {
		draftComment
		CommitID  string `json:"commit_id"`
		InReplyTo int64  `json:"in_reply_to"`
	}
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	if in.InReplyTo != 0 {
		parent := c.repo.findReviewComment(in.InReplyTo)
		if parent == nil {
			return notFound()
		}
		return c.withBody(func(body string) reply { return created(parent.reply(c.app.Login(), body).json()) })
	}
	at := c.pull.commitToReview(in.CommitID)
	if at == nil || in.CommitID == "" {
		return invalid("PullRequestReviewComment", "commit_id is not part of the pull request")
	}
	comment, problem := c.pull.anchor(in.draftComment, at)
	if problem != "" {
		return invalid("PullRequestReviewComment", problem)
	}
	c.pull.submit(Review{Author: c.app.Login(), State: "COMMENTED", CommitID: at.sha}, comment)
	return created(comment.json())
}

func (c *call) listReviews() reply { return page(c, c.pull.reviews, c.reviewJSON) }

func (c *call) reviewJSON(r Review) object {
	return object{
		"id": r.ID, "node_id": nodeID("PRR", r.ID), "user": c.userJSON(r.Author), "body": r.Body, "state": r.State,
		"commit_id": r.CommitID, "html_url": c.repo.webURL("/pull/%d#pullrequestreview-%d", c.pull.Number, r.ID),
	}
}
