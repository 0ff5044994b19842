package fakegithub

import (
	"encoding/base64"
	"net/http"
	"path"
	"strings"
)

const (
	maxInlineContent = 1 << 20
	maxFolderEntries = 1000
	maxComparedFiles = 300
)

func (c *call) commitInPath() *commit { return c.repo.resolve(c.req.PathValue("ref")) }

func (c *call) getRef() reply {
	ref, head := c.req.PathValue("ref"), c.commitInPath()
	if head == nil || !strings.HasPrefix(ref, "heads/") && !strings.HasPrefix(ref, "pull/") {
		return notFound()
	}
	return ok(object{"ref": "refs/" + ref, "object": object{"type": "commit", "sha": head.sha}})
}

func (c *call) getBranch() reply {
	name := c.req.PathValue("ref")
	head := c.repo.branches[name]
	if head == nil {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	return ok(object{"name": name, "commit": c.commitJSON(head), "protected": name == DefaultBranch})
}

func (c *call) getCommit() reply {
	head := c.commitInPath()
	switch {
	case head == nil:
		return noSuchCommit(c.req.PathValue("ref"))
	case c.accepts(".sha"):
		return raw(head.sha)
	}
	return ok(c.commitJSON(head))
}

func noSuchCommit(ref string) reply {
	return refuse(http.StatusUnprocessableEntity, "No commit found for SHA: "+ref)
}

func (c *call) getGitCommit() reply {
	if head := c.repo.commits[c.req.PathValue("ref")]; head != nil {
		return ok(head.json())
	}
	return notFound()
}

func (c *commit) json() object {
	parents := []object{}
	if c.parent != nil {
		parents = append(parents, object{"sha": c.parent.sha})
	}
	person := object{"name": c.author, "date": stamp(c.date)}
	return object{
		"sha": c.sha, "message": c.message, "tree": object{"sha": c.tree.sha}, "parents": parents,
		"author": person, "committer": person,
	}
}

// eventJSON is the shape that commits have in runs and merge groups.
func (c *commit) eventJSON() object {
	person := object{"name": c.author}
	return object{
		"id": c.sha, "tree_id": c.tree.sha, "message": c.message, "timestamp": stamp(c.date),
		"author": person, "committer": person,
	}
}

func (c *call) commitJSON(head *commit) object {
	inner := head.json()
	return object{"sha": head.sha, "commit": inner, "parents": inner["parents"], "author": c.userJSON(head.author)}
}

func (c *call) compare() reply {
	baseRef, headRef, _ := strings.Cut(c.req.PathValue("basehead"), "...")
	base, head := c.repo.resolve(baseRef), c.repo.resolve(headRef)
	if base == nil || head == nil || headRef == "" {
		return notFound()
	}
	fork := mergeBase(base, head)
	status := "diverged"
	switch {
	case base == head:
		status = "identical"
	case fork == base:
		status = "ahead"
	case fork == head:
		status = "behind"
	}
	// Paging divides the commits. The files all come with the first page.
	files := []object{}
	if !c.excludes("page", "1") {
		diffs := diffCommits(fork, head)
		for _, diff := range diffs[:min(len(diffs), maxComparedFiles)] {
			files = append(files, diff.json())
		}
	}
	ahead := head.since(fork)
	answer := page(c, ahead, c.commitJSON)
	answer.body = object{
		"status": status, "ahead_by": len(ahead), "behind_by": len(base.since(fork)), "total_commits": len(ahead),
		"base_commit": c.commitJSON(base), "merge_base_commit": c.commitJSON(fork), "commits": answer.body, "files": files,
	}
	return answer
}

func (c *call) getTree() reply {
	tree := c.repo.objects[c.req.PathValue("ref")]
	if head := c.commitInPath(); head != nil {
		tree = head.tree
	}
	if tree == nil || tree.mode != modeTree {
		return notFound()
	}
	entries, truncated := tree.entries, false
	if c.req.URL.Query().Has("recursive") { // even recursive=false
		entries = tree.walk("")
		truncated = len(entries) > c.opts.TreeLimit
		entries = entries[:min(len(entries), c.opts.TreeLimit)]
	}
	listed := []object{}
	for _, e := range entries {
		item := object{"path": e.name, "mode": e.mode, "type": e.kind(), "sha": e.sha}
		if e.kind() == "blob" {
			item["size"] = len(e.content)
		}
		listed = append(listed, item)
	}
	return ok(object{"sha": tree.sha, "tree": listed, "truncated": truncated})
}

func (c *call) getBlob() reply {
	blob := c.repo.objects[c.req.PathValue("sha")]
	switch {
	case blob == nil || blob.kind() != "blob":
		return notFound()
	case c.accepts(".raw"):
		return raw(blob.content)
	}
	return ok(object{"sha": blob.sha, "size": len(blob.content), "encoding": "base64", "content": wrappedBase64(blob.content)})
}

func (c *call) getContent() reply {
	head := c.repo.resolve(c.query("ref"))
	if head == nil {
		return refuse(http.StatusNotFound, "No commit found for the ref "+c.query("ref"))
	}
	name := strings.Trim(c.req.PathValue("path"), "/")
	found := head.tree.at(name)
	if found == nil {
		return notFound()
	}
	if found.mode == modeSymlink {
		if target := head.files[path.Join(path.Dir(name), found.content)]; target != nil {
			found = target
		}
	}
	item := contentJSON(name, found)
	switch {
	case found.mode == modeTree:
		listed := []object{}
		for _, e := range found.entries[:min(len(found.entries), maxFolderEntries)] {
			listed = append(listed, contentJSON(path.Join(name, e.name), e.node))
		}
		return ok(listed)
	case found.mode == modeSymlink:
		item["target"] = found.content
	case found.mode == modeSubmodule:
	case c.accepts(".raw"):
		return raw(found.content)
	case len(found.content) > maxInlineContent:
		item["encoding"], item["content"] = "none", ""
	default:
		item["encoding"], item["content"] = "base64", wrappedBase64(found.content)
	}
	return ok(item)
}

func contentJSON(name string, n *node) object {
	kind := "file"
	switch n.mode {
	case modeTree:
		kind = "dir"
	case modeSymlink:
		kind = "symlink"
	case modeSubmodule:
		kind = "submodule"
	}
	return object{"type": kind, "name": path.Base(name), "path": name, "sha": n.sha, "size": len(n.content)}
}

func wrappedBase64(content string) string {
	const width = 60
	encoded := base64.StdEncoding.EncodeToString([]byte(content))
	var b strings.Builder
	for start := 0; start < len(encoded); start += width {
		b.WriteString(encoded[start:min(start+width, len(encoded))] + "\n")
	}
	return b.String()
}
