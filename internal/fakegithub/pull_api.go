package fakegithub

import (
	"cmp"
	"slices"
	"strings"
)

const maxListedFiles = 3000

func (c *call) getPull() reply { return ok(c.pull.fullJSON()) }

func (c *call) listPulls() reply {
	state, head := cmp.Or(c.query("state"), "open"), c.query("head")
	var pulls []*Pull
	for _, p := range slices.Backward(c.repo.pulls) {
		// GitHub ignores a head filter that names no owner.
		otherHead := strings.Contains(head, ":") && head != p.headOwner()+":"+p.Branch
		if (state == "all" || state == p.state()) && !otherHead && !c.excludes("base", p.base) {
			pulls = append(pulls, p)
		}
	}
	return page(c, pulls, (*Pull).json)
}

// listPullsOfCommit never finds a fork's pull request.
func (c *call) listPullsOfCommit() reply {
	wanted := c.commitInPath()
	if wanted == nil {
		return noSuchCommit(c.req.PathValue("ref"))
	}
	var pulls []*Pull
	for _, p := range c.repo.pulls {
		if p.forkID == 0 && (p.open() || p.merged) && slices.Contains(p.head.since(mergeBase(p.baseTip, p.head)), wanted) {
			pulls = append(pulls, p)
		}
	}
	return page(c, pulls, (*Pull).json)
}

func (c *call) listFiles() reply {
	diffs := c.pull.diffAt(c.pull.head)
	return page(c, diffs[:min(len(diffs), maxListedFiles)], FileDiff.json)
}

func (c *call) listIssueEvents() reply {
	return page(c, c.pull.history, func(event object) object { return event })
}

// record adds the issue event that goes with a webhook's action, if there is one.
func (p *Pull) record(action, sender string) {
	names := map[string]string{
		"edited": "base_ref_changed", "closed": "closed", "reopened": "reopened",
		"converted_to_draft": "convert_to_draft", "ready_for_review": "ready_for_review", "enqueued": "added_to_merge_queue",
	}
	if name := names[action]; name != "" {
		p.history = append(p.history, object{"id": p.s.nextID(), "event": name, "actor": p.s.userJSON(sender), "created_at": stamp(p.updated)})
	}
}

func (p *Pull) state() string {
	if p.open() {
		return "open"
	}
	return "closed"
}

func (p *Pull) headOwner() string {
	if p.forkID != 0 {
		return p.Author
	}
	return p.Repo.Owner
}

func (p *Pull) headRepoJSON() object {
	switch {
	case p.forkGone:
		return nil
	case p.forkID != 0:
		return p.s.repoJSON(p.forkID, p.Author, p.Repo.Name, true)
	}
	return p.Repo.json()
}

// json is a pull request as lists have it, without its counts.
func (p *Pull) json() object {
	side := func(owner, branch string, tip *commit, repo object) object {
		return object{"label": owner + ":" + branch, "ref": branch, "sha": tip.sha, "user": p.s.userJSON(owner), "repo": repo}
	}
	pull := object{
		"id": p.id, "node_id": nodeID("PR", p.id), "number": p.Number, "title": p.Title, "body": nil,
		"state": p.state(), "draft": p.draft, "locked": false, "user": p.s.userJSON(p.Author), "author_association": association,
		"url": p.Repo.apiURL("/pulls/%d", p.Number), "html_url": p.Repo.webURL("/pull/%d", p.Number),
		"created_at": stamp(p.created), "updated_at": stamp(p.updated), "closed_at": stamp(p.closed), "merged_at": nil,
		"head": side(p.headOwner(), p.Branch, p.head, p.headRepoJSON()),
		"base": side(p.Repo.Owner, p.base, p.baseTip, p.Repo.json()),
	}
	if p.merged {
		pull["merged_at"] = stamp(p.closed)
	}
	return pull
}

func (p *Pull) fullJSON() object {
	pull := p.json()
	pull["merged"], pull["mergeable"], pull["mergeable_state"] = p.merged, true, "blocked"
	if p.conflict {
		pull["mergeable"], pull["mergeable_state"] = false, "dirty"
	}
	pull["changed_files"] = len(p.diffAt(p.head))
	pull["commits"] = len(p.head.since(mergeBase(p.baseTip, p.head)))
	pull["comments"], pull["review_comments"] = len(p.comments), len(p.reviewComments)
	return pull
}

// linkedPulls is the pull_requests of runs and checks: the open ones with that head commit or branch, never a fork's.
func (r *Repo) linkedPulls(sha, branch string) []object {
	repo := object{"id": r.ID, "name": r.Name, "url": r.apiURL("")}
	linked := []object{}
	for _, p := range r.pulls {
		if p.open() && p.forkID == 0 && (p.head.sha == sha || p.Branch == branch) {
			linked = append(linked, object{
				"id": p.id, "number": p.Number, "url": r.apiURL("/pulls/%d", p.Number),
				"head": object{"ref": p.Branch, "sha": p.head.sha, "repo": repo},
				"base": object{"ref": p.base, "sha": p.baseTip.sha, "repo": repo},
			})
		}
	}
	return linked
}
