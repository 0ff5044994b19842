package fakegithub

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// maxBodyBytes reads GitHub's "65536 characters" strictly.
const maxBodyBytes = 65536

// association is everyone's: it says nothing of what a user may do, so nothing should depend on it.
const association = "CONTRIBUTOR"

// Comment is a comment in a pull request's conversation.
type Comment struct {
	ID        int64
	Author    string
	Body      string
	Edits     int
	Editor    string // who edited it last
	Minimized bool
	Reactions []Reaction

	pull             *Pull
	created, updated time.Time
}

// Reaction is an emoji on a comment.
type Reaction struct {
	ID      int64
	Author  string
	Content string // such as "eyes" or "+1"
}

// Comment posts a comment as a user, and returns its id.
func (p *Pull) Comment(author, body string) int64 {
	defer p.s.lock()()
	return p.addComment(author, body).ID
}

// EditComment changes a comment as a user. Writers may edit anyone's, the App's too.
func (p *Pull) EditComment(id int64, editor, body string) {
	defer p.s.lock()()
	p.Repo.findComment(id).edit(editor, body)
}

// DeleteComment deletes a comment as a user.
func (p *Pull) DeleteComment(id int64, sender string) {
	defer p.s.lock()()
	p.Repo.findComment(id).delete(sender)
}

// Comments returns everyone's comments, oldest first.
func (p *Pull) Comments() []Comment {
	defer p.s.lock()()
	return copies(p.comments)
}

// AppComments returns the App's comments, oldest first.
func (p *Pull) AppComments() []Comment {
	login := p.s.App().Login()
	return slices.DeleteFunc(p.Comments(), func(c Comment) bool { return c.Author != login })
}

// Reactions returns the contents of the reactions to a comment.
func (p *Pull) Reactions(commentID int64) []string {
	defer p.s.lock()()
	var contents []string
	for _, reaction := range p.Repo.findComment(commentID).Reactions {
		contents = append(contents, reaction.Content)
	}
	return contents
}

func copies[T any](items []*T) []T {
	var all []T
	for _, item := range items {
		all = append(all, *item)
	}
	return all
}

func (r *Repo) findComment(id int64) *Comment {
	for _, p := range r.pulls {
		if found := find(p.comments, func(c *Comment) bool { return c.ID == id }); found != nil {
			return found
		}
	}
	return nil
}

func (p *Pull) addComment(author, body string) *Comment {
	now := p.s.now()
	comment := &Comment{ID: p.s.nextID(), Author: author, Body: body, pull: p, created: now, updated: now}
	p.comments, p.updated = append(p.comments, comment), now
	comment.emit("created", author, object{})
	return comment
}

func (c *Comment) edit(editor, body string) {
	changes := object{"body": object{"from": c.Body}}
	c.Body, c.Editor, c.updated = body, editor, c.pull.s.now()
	c.Edits++
	c.emit("edited", editor, object{"changes": changes})
}

func (c *Comment) delete(sender string) {
	c.pull.comments = slices.DeleteFunc(c.pull.comments, func(other *Comment) bool { return other == c })
	c.emit("deleted", sender, object{})
}

func (c *Comment) emit(action, sender string, payload object) {
	p := c.pull
	payload["comment"] = c.json()
	payload["issue"] = object{
		"number": p.Number, "title": p.Title, "state": p.state(), "draft": p.draft, "user": p.s.userJSON(p.Author),
		"html_url":     p.Repo.webURL("/pull/%d", p.Number),
		"pull_request": object{"url": p.Repo.apiURL("/pulls/%d", p.Number), "html_url": p.Repo.webURL("/pull/%d", p.Number)},
	}
	p.Repo.emit("issue_comment", action, sender, payload)
}

func (c *Comment) json() object {
	p := c.pull
	reactions := map[string]int{"total_count": len(c.Reactions)}
	for _, reaction := range c.Reactions {
		reactions[reaction.Content]++
	}
	comment := object{
		"id": c.ID, "node_id": nodeID("IC", c.ID), "body": c.Body, "user": p.s.userJSON(c.Author),
		"author_association": association, "created_at": stamp(c.created), "updated_at": stamp(c.updated),
		"html_url":  p.Repo.webURL("/pull/%d#issuecomment-%d", p.Number, c.ID),
		"issue_url": p.Repo.apiURL("/issues/%d", p.Number),
		"reactions": reactions, "performed_via_github_app": nil,
	}
	if c.Author == p.s.app.Login() {
		comment["performed_via_github_app"] = p.s.appJSON()
	}
	return comment
}

// bodyProblem says why GitHub would refuse a text as a comment, or returns "".
func bodyProblem(body string) string {
	switch {
	case strings.TrimSpace(body) == "":
		return "Body cannot be blank"
	case len(body) > maxBodyBytes:
		return "Body is too long (maximum is 65536 characters)"
	}
	return ""
}

// withBody runs the work on the request's comment text, if that is valid.
func (c *call) withBody(work func(body string) reply) reply {
	var in struct{ Body string }
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	if problem := bodyProblem(in.Body); problem != "" {
		return invalid("Comment", problem)
	}
	return work(in.Body)
}

// withComment runs the work on the comment that the path names, if there is one.
func (c *call) withComment(work func(*Comment) reply) reply {
	comment := c.repo.findComment(c.number("id"))
	if comment == nil {
		return notFound()
	}
	return work(comment)
}

func (c *call) listComments() reply { return page(c, c.pull.comments, (*Comment).json) }

func (c *call) getComment() reply {
	return c.withComment(func(comment *Comment) reply { return ok(comment.json()) })
}

func (c *call) createComment() reply {
	return c.withBody(func(body string) reply { return created(c.pull.addComment(c.app.Login(), body).json()) })
}

func (c *call) updateComment() reply {
	return c.withComment(func(comment *Comment) reply {
		return c.withBody(func(body string) reply {
			c.mustOwn(comment.Author)
			comment.edit(c.app.Login(), body)
			return ok(comment.json())
		})
	})
}

func (c *call) deleteComment() reply {
	return c.withComment(func(comment *Comment) reply {
		c.mustOwn(comment.Author)
		comment.delete(c.app.Login())
		return noContent()
	})
}

// mustOwn notes a change to someone else's comment, which GitHub would allow.
func (c *call) mustOwn(author string) {
	if author != c.app.Login() {
		c.violate("the App changed a comment by %s", author)
	}
}

func (c *call) listReactions() reply {
	return c.withComment(func(comment *Comment) reply {
		matching := slices.DeleteFunc(slices.Clone(comment.Reactions), func(r Reaction) bool { return c.excludes("content", r.Content) })
		return page(c, matching, c.reactionJSON)
	})
}

func (c *call) createReaction() reply {
	var in struct{ Content string }
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	if !slices.Contains([]string{"+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"}, in.Content) {
		return invalid("Reaction", "content is not included in the list")
	}
	return c.withComment(func(comment *Comment) reply {
		for _, reaction := range comment.Reactions {
			if reaction.Author == c.app.Login() && reaction.Content == in.Content {
				return ok(c.reactionJSON(reaction))
			}
		}
		reaction := Reaction{ID: c.nextID(), Author: c.app.Login(), Content: in.Content}
		comment.Reactions = append(comment.Reactions, reaction)
		return created(c.reactionJSON(reaction))
	})
}

func (c *call) reactionJSON(r Reaction) object {
	return object{"id": r.ID, "node_id": nodeID("REA", r.ID), "user": c.userJSON(r.Author), "content": r.Content}
}
