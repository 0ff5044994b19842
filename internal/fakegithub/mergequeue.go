package fakegithub

import (
	"cmp"
	"fmt"
	"slices"
)

// MergeGroup is a merge queue's entry: a temporary branch with one pull request on top of those ahead of it.
type MergeGroup struct {
	Pull    *Pull
	Branch  string
	HeadSHA string
	BaseSHA string // the head of the group ahead, or the tip of the base branch

	id int64
}

// Enqueue adds the pull request to its base branch's merge queue.
func (p *Pull) Enqueue() *MergeGroup {
	defer p.s.lock()()
	r := p.Repo
	parent := r.branches[p.base]
	if ahead := r.queueOf(p.base); len(ahead) > 0 {
		parent = r.commits[ahead[len(ahead)-1].HeadSHA]
	}
	head := p.squashOnto(parent)
	group := &MergeGroup{
		Pull: p, HeadSHA: head.sha, BaseSHA: parent.sha, id: p.s.nextID(),
		Branch: fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", p.base, p.Number, parent.sha),
	}
	r.branches[group.Branch], r.queue = head, append(r.queue, group)
	p.emit("enqueued", Maintainer, nil)
	group.emit("checks_requested", object{})
	return group
}

func (r *Repo) queueOf(branch string) []*MergeGroup {
	return slices.DeleteFunc(slices.Clone(r.queue), func(g *MergeGroup) bool { return g.Pull.base != branch })
}

// Dequeue takes the group out of the queue and deletes its branch. The groups behind it are not rebuilt.
func (g *MergeGroup) Dequeue() {
	r := g.Pull.Repo
	defer r.s.lock()()
	r.queue = slices.DeleteFunc(r.queue, func(other *MergeGroup) bool { return other == g })
	delete(r.branches, g.Branch)
	g.emit("destroyed", object{"reason": "dequeued"})
}

// StartRun starts a workflow run on the group's head.
func (g *MergeGroup) StartRun(opts RunOptions) *Run {
	r := g.Pull.Repo
	defer r.s.lock()()
	opts.Event = cmp.Or(opts.Event, "merge_group")
	return (&Run{HeadSHA: g.HeadSHA, repo: r, opts: opts, branch: g.Branch, actor: Maintainer}).start()
}

// Plan runs the plan workflow on the group's head to success, with the files as the artifact "tfplan".
func (g *MergeGroup) Plan(files Files) *Run { return g.StartRun(RunOptions{}).succeedWith(files) }

// Check returns the App's newest check run on the group's head, or the zero value.
func (g *MergeGroup) Check() CheckRun { return g.Pull.Repo.Check(g.HeadSHA) }

func (g *MergeGroup) emit(action string, payload object) {
	r := g.Pull.Repo
	payload["merge_group"] = object{
		"head_sha": g.HeadSHA, "head_ref": "refs/heads/" + g.Branch, "head_commit": r.commits[g.HeadSHA].eventJSON(),
		"base_sha": g.BaseSHA, "base_ref": "refs/heads/" + g.Pull.base,
	}
	r.emit("merge_group", action, Maintainer, payload)
}
