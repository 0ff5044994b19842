package fakegithub

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// PullOptions describes a new pull request. All of it is optional.
type PullOptions struct {
	Title  string
	Files  Files  // the change, committed on top of Base, or of Branch if that exists
	Author string // default: Author, or for a fork "contributor", who may only read
	Base   string // default: DefaultBranch
	Branch string // default: a new one. Name another pull request's, with no Files, to share its head commit
	Fork   bool
	Draft  bool
}

// Pull is a pull request.
type Pull struct {
	Repo   *Repo
	Number int
	Title  string
	Author string
	Branch string

	s        *Server
	id       int64
	forkID   int64 // 0 unless it comes from a fork
	forkGone bool
	base     string
	baseTip  *commit // as of the last push or change of base; GitHub does not keep it current
	head     *commit
	heads    []*commit
	draft    bool
	merged   bool
	conflict bool
	created  time.Time
	updated  time.Time
	closed   time.Time
	diffs    map[[2]*commit][]FileDiff

	history        []object // the issue events
	comments       []*Comment
	reviews        []Review
	reviewComments []*ReviewComment
}

// OpenPull opens a pull request.
func (r *Repo) OpenPull(opts PullOptions) *Pull {
	defer r.s.lock()()
	number := len(r.pulls) + 1
	p := &Pull{
		Repo: r, Number: number, s: r.s, id: r.s.nextID(), draft: opts.Draft, created: r.s.now(),
		Title:  cmp.Or(opts.Title, fmt.Sprintf("Change %d", number)),
		Author: cmp.Or(opts.Author, Author),
		Branch: cmp.Or(opts.Branch, fmt.Sprintf("change-%d", number)),
		base:   cmp.Or(opts.Base, DefaultBranch),
		diffs:  map[[2]*commit][]FileDiff{},
	}
	p.baseTip = r.mustResolve(p.base)
	p.head = p.baseTip
	if opts.Fork {
		p.forkID, p.Author = r.s.nextID(), cmp.Or(opts.Author, "contributor")
	} else if existing := r.branches[p.Branch]; existing != nil {
		p.head = existing
	}
	if p.head == p.baseTip || opts.Files != nil {
		p.head = r.newCommit(p.head, p.Author, p.Title, opts.Files)
		if !opts.Fork {
			r.moveBranch(p.Branch, p.head, p.Author)
		}
	}
	p.heads = []*commit{p.head}
	r.pulls = append(r.pulls, p)
	p.emit("opened", p.Author, nil)
	return p
}

func (r *Repo) findPull(number int) *Pull {
	if number < 1 || number > len(r.pulls) {
		return nil
	}
	return r.pulls[number-1]
}

// Head returns the head commit.
func (p *Pull) Head() string {
	defer p.s.lock()()
	return p.head.sha
}

// Files returns all files at the head.
func (p *Pull) Files() Files { return p.Repo.Files(p.Head()) }

// Diff returns the changed files.
func (p *Pull) Diff() []FileDiff {
	defer p.s.lock()()
	return slices.Clone(p.diffAt(p.head))
}

// Push commits a change as the author, and returns the new head.
func (p *Pull) Push(changes Files) string {
	defer p.s.lock()()
	return p.push(p.Repo.newCommit(p.head, p.Author, "Revise", changes), p.Author)
}

// Rebase force-pushes the pull request's change as one commit on the tip of its base, and returns the new head.
func (p *Pull) Rebase() string {
	defer p.s.lock()()
	return p.push(p.squashOnto(p.Repo.branches[p.base]), p.Author)
}

// squashOnto merges whole files: where both sides changed one, the pull request wins.
func (p *Pull) squashOnto(parent *commit) *commit {
	changes := Changes(mergeBase(p.Repo.branches[p.base], p.head).contents(), p.head.contents())
	return p.Repo.newCommit(parent, p.Author, fmt.Sprintf("%s (#%d)", p.Title, p.Number), changes)
}

func (p *Pull) push(head *commit, sender string) string {
	if p.forkID != 0 {
		p.moveHead(head, sender)
	} else {
		p.Repo.moveBranch(p.Branch, head, sender)
	}
	return head.sha
}

func (p *Pull) moveHead(head *commit, sender string) {
	before := p.head
	p.head, p.heads, p.baseTip = head, append(p.heads, head), p.Repo.branches[p.base]
	for _, comment := range p.reviewComments {
		comment.follow(head)
	}
	p.emit("synchronize", sender, object{"before": before.sha, "after": head.sha})
}

// SetBase changes the base branch.
func (p *Pull) SetBase(branch string) {
	defer p.s.lock()()
	from := object{"ref": object{"from": p.base}, "sha": object{"from": p.baseTip.sha}}
	p.base, p.baseTip = branch, p.Repo.mustResolve(branch)
	p.emit("edited", p.Author, object{"changes": object{"base": from}})
}

// SetDraft converts the pull request to a draft, or marks it ready for review.
func (p *Pull) SetDraft(draft bool) {
	defer p.s.lock()()
	action := "ready_for_review"
	if p.draft = draft; draft {
		action = "converted_to_draft"
	}
	p.emit(action, p.Author, nil)
}

// SetConflict says whether the pull request has a merge conflict. GitHub sends no event for that.
func (p *Pull) SetConflict(conflict bool) {
	defer p.s.lock()()
	p.conflict = conflict
}

// DeleteFork deletes the repository that the pull request came from, which then shows as null.
func (p *Pull) DeleteFork() {
	defer p.s.lock()()
	p.forkGone = p.forkID != 0
}

// Close closes the pull request without merging it.
func (p *Pull) Close() {
	defer p.s.lock()()
	p.closed = p.s.now()
	p.emit("closed", p.Author, nil)
}

// Reopen undoes Close.
func (p *Pull) Reopen() {
	defer p.s.lock()()
	p.closed = time.Time{}
	p.emit("reopened", p.Author, nil)
}

// Merge squashes the pull request onto its base, whatever its checks say.
func (p *Pull) Merge() {
	defer p.s.lock()()
	p.closed, p.merged = p.s.now(), true
	p.Repo.moveBranch(p.base, p.squashOnto(p.Repo.branches[p.base]), Maintainer)
	p.emit("closed", Maintainer, nil)
}

func (p *Pull) open() bool { return p.closed.IsZero() }

// diffAt returns the pull request's diff as it is, or was, at one of its commits.
func (p *Pull) diffAt(head *commit) []FileDiff {
	key := [2]*commit{mergeBase(p.baseTip, head), head}
	if _, known := p.diffs[key]; !known {
		p.diffs[key] = diffCommits(key[0], head)
	}
	return p.diffs[key]
}

func (p *Pull) emit(action, sender string, extra object) {
	p.updated = p.s.now()
	p.record(action, sender)
	payload := object{"number": p.Number, "pull_request": p.fullJSON()}
	maps.Copy(payload, extra)
	p.Repo.emit("pull_request", action, sender, payload)
}
