package fakegithub

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

var errForbidden = graphQLError{Type: "FORBIDDEN", Message: notAccessible}

func unresolved(what any) error {
	return graphQLError{Type: "NOT_FOUND", Message: fmt.Sprintf("Could not resolve to a node for '%v'.", what)}
}

func (c *call) queryRoot() object {
	return object{
		"__typename": "Query",
		"repository": resolver(func(args object) (any, error) {
			name := fmt.Sprintf("%v/%v", args["owner"], args["name"])
			if repo := c.visibleRepo(name); repo != nil {
				return c.repoNode(repo), nil
			}
			return nil, unresolved(name)
		}),
		"node": resolver(func(args object) (any, error) { return c.node(args["id"]) }),
		"nodes": resolver(func(args object) (any, error) {
			ids, _ := args["ids"].([]any)
			nodes := []object{}
			for _, id := range ids {
				node, err := c.node(id)
				if err != nil {
					return nil, err
				}
				nodes = append(nodes, node)
			}
			return nodes, nil
		}),
	}
}

func (c *call) node(id any) (object, error) {
	switch kind, comment, inline := c.lookUp(id); {
	case comment != nil:
		return comment.node(), nil
	case inline != nil && kind == "PRRT":
		return inline.threadNode(), nil
	case inline != nil:
		return inline.node(), nil
	}
	return nil, unresolved(id)
}

// lookUp finds the comment, or the inline comment or thread, that has a node id.
func (c *call) lookUp(id any) (kind string, comment *Comment, inline *ReviewComment) {
	kind, digits, _ := strings.Cut(fmt.Sprint(id), "_")
	number, _ := strconv.ParseInt(digits, 36, 64)
	for name, repo := range c.repos {
		switch {
		case c.visibleRepo(name) == nil:
		case kind == "IC":
			comment = cmp.Or(comment, repo.findComment(number))
		case kind == "PRRC" || kind == "PRRT":
			inline = cmp.Or(inline, repo.findReviewComment(number))
		}
	}
	return kind, comment, inline
}

func (c *call) repoNode(r *Repo) object {
	return object{
		"__typename": "Repository", "id": nodeID("R", r.ID), "databaseId": r.ID, "nameWithOwner": r.FullName(),
		"pullRequest": resolver(func(args object) (any, error) {
			in, err := decodeArgs[struct{ Number int }](args)
			switch {
			case err != nil:
				return nil, err
			case !c.may("pull_requests:read"):
				return nil, errForbidden
			case r.findPull(in.Number) == nil:
				return nil, unresolved(in.Number)
			}
			return r.findPull(in.Number).node(), nil
		}),
		"mergeQueue": resolver(func(args object) (any, error) {
			if !c.may("merge_queues:read") {
				return nil, errForbidden
			}
			branch, _ := args["branch"].(string)
			queue := r.queueOf(cmp.Or(branch, DefaultBranch))
			return object{"__typename": "MergeQueue", "entries": connection(queue, (*MergeGroup).node)}, nil
		}),
	}
}

func (g *MergeGroup) node() object {
	return object{
		"__typename": "MergeQueueEntry", "id": nodeID("MQE", g.id), "state": "AWAITING_CHECKS",
		"position":   slices.Index(g.Pull.Repo.queueOf(g.Pull.base), g) + 1,
		"headCommit": commitNode(g.HeadSHA), "baseCommit": commitNode(g.BaseSHA), "pullRequest": g.Pull.node(),
	}
}

func commitNode(sha string) object { return object{"__typename": "Commit", "oid": sha} }

// actorNode names an App by its slug alone, unlike REST.
func actorNode(login string) object {
	if login == "" {
		return nil
	}
	return object{"__typename": accountType(login), "login": strings.TrimSuffix(login, "[bot]")}
}

func (p *Pull) node() object {
	threads := slices.DeleteFunc(slices.Clone(p.reviewComments), func(c *ReviewComment) bool { return c.InReplyTo != 0 })
	state := strings.ToUpper(p.state())
	if p.merged {
		state = "MERGED"
	}
	return object{
		"__typename": "PullRequest", "id": nodeID("PR", p.id), "number": p.Number, "state": state, "isDraft": p.draft,
		"author": actorNode(p.Author), "headRefOid": p.head.sha, "headRefName": p.Branch,
		"baseRefOid": p.baseTip.sha, "baseRefName": p.base, "isCrossRepository": p.forkID != 0,
		"comments":      connection(p.comments, (*Comment).node),
		"reviewThreads": connection(threads, (*ReviewComment).threadNode),
	}
}

// commentNode has what both kinds of comment share.
func commentNode(s *Server, id int64, author, body string, minimized bool) object {
	node := object{
		"databaseId": id, "fullDatabaseId": strconv.FormatInt(id, 10), "author": actorNode(author), "body": body,
		"viewerDidAuthor": author == s.app.Login(), "isMinimized": minimized, "minimizedReason": nil,
	}
	if minimized {
		node["minimizedReason"] = "outdated"
	}
	return node
}

func (c *Comment) node() object {
	node := commentNode(c.pull.s, c.ID, c.Author, c.Body, c.Minimized)
	node["__typename"], node["id"], node["url"] = "IssueComment", nodeID("IC", c.ID), c.json()["html_url"]
	var edited time.Time
	if c.Edits > 0 {
		edited = c.updated
	}
	node["createdAt"], node["updatedAt"], node["lastEditedAt"] = stamp(c.created), stamp(c.updated), stamp(edited)
	node["editor"] = actorNode(c.Editor)
	return node
}

func (c *ReviewComment) node() object {
	node := commentNode(c.pull.s, c.ID, c.Author, c.Body, c.Minimized)
	node["__typename"], node["id"], node["url"] = "PullRequestReviewComment", nodeID("PRRC", c.ID), c.url()
	node["createdAt"], node["updatedAt"] = stamp(c.created), stamp(c.updated)
	node["path"], node["outdated"], node["originalCommit"] = c.Path, c.Outdated, commitNode(c.CommitID)
	node["line"], node["startLine"] = c.current(c.Line), c.current(c.StartLine)
	return node
}

func (c *ReviewComment) threadNode() object {
	comments := slices.DeleteFunc(slices.Clone(c.pull.reviewComments), func(other *ReviewComment) bool {
		return other != c && other.InReplyTo != c.ID
	})
	thread := object{
		"__typename": "PullRequestReviewThread", "id": nodeID("PRRT", c.ID), "path": c.Path,
		"isResolved": c.Resolved, "isOutdated": c.Outdated, "resolvedBy": nil,
		"line": c.current(c.Line), "startLine": c.current(c.StartLine), "originalLine": orNull(c.Line),
		"subjectType": strings.ToUpper(c.subjectType()), "comments": connection(comments, (*ReviewComment).node),
	}
	if c.Resolved {
		thread["resolvedBy"] = object{"__typename": "User", "login": c.resolver}
	}
	return thread
}
