package fakegithub

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"
)

// PlanWorkflow is the workflow that a run belongs to unless its options name another.
const PlanWorkflow = ".github/workflows/plan.yml"

const maxListedRuns = 1000

// RunOptions describes a new workflow run. All of it is optional.
type RunOptions struct {
	Workflow string // its path; default: PlanWorkflow
	Event    string // default: pull_request, or merge_group for a merge group
}

// Run is a workflow run.
type Run struct {
	ID      int64
	HeadSHA string

	repo       *Repo
	opts       RunOptions
	fork       *Pull // set if the head is in a fork
	branch     string
	actor      string
	number     int
	attempt    int
	status     string
	conclusion string
	artifacts  []*Artifact

	created, started, updated time.Time
}

// StartRun starts a workflow run on the head.
func (p *Pull) StartRun(opts RunOptions) *Run {
	defer p.s.lock()()
	opts.Event = cmp.Or(opts.Event, "pull_request")
	run := &Run{HeadSHA: p.head.sha, repo: p.Repo, opts: opts, branch: p.Branch, actor: p.Author}
	if p.forkID != 0 {
		run.fork = p
	}
	return run.start()
}

// Plan runs the plan workflow on the head to success, with the files as the artifact "tfplan".
func (p *Pull) Plan(files Files) *Run { return p.StartRun(RunOptions{}).succeedWith(files) }

func (r *Run) succeedWith(files Files) *Run {
	r.Upload("tfplan", files)
	r.Complete("success")
	return r
}

func (r *Run) start() *Run {
	s, repo := r.repo.s, r.repo
	r.opts.Workflow = cmp.Or(r.opts.Workflow, PlanWorkflow)
	if repo.workflows[r.opts.Workflow] == 0 {
		repo.workflows[r.opts.Workflow] = s.nextID()
	}
	repo.runs = append(repo.runs, r)
	r.ID, r.number, r.attempt, r.created, r.started = s.nextID(), len(repo.runs), 1, s.now(), s.now()
	r.advance("requested", "queued", "")
	r.advance("in_progress", "in_progress", "")
	return r
}

// Complete ends the run's attempt with a conclusion such as success, failure, cancelled or action_required.
func (r *Run) Complete(conclusion string) {
	defer r.repo.s.lock()()
	r.advance("completed", "completed", conclusion)
}

// RerunFailed starts a new attempt of some jobs. The earlier artifacts stay listed, so a name may come twice.
func (r *Run) RerunFailed() {
	defer r.repo.s.lock()()
	r.rerun()
}

// RerunAll starts a new attempt of all jobs. The earlier artifacts vanish.
func (r *Run) RerunAll() {
	defer r.repo.s.lock()()
	r.artifacts = nil
	r.rerun()
}

func (r *Run) rerun() {
	r.attempt++
	r.started = r.repo.s.now()
	r.advance("in_progress", "in_progress", "")
}

func (r *Run) advance(action, status, conclusion string) {
	r.status, r.conclusion, r.updated = status, conclusion, r.repo.s.now()
	workflow := object{"id": r.repo.workflows[r.opts.Workflow], "name": r.name(), "path": r.opts.Workflow, "state": "active"}
	r.repo.emit("workflow_run", action, r.actor, object{"workflow_run": r.json(), "workflow": workflow})
}

func (r *Run) name() string {
	return strings.TrimSuffix(path.Base(r.opts.Workflow), path.Ext(r.opts.Workflow))
}

func (r *Run) json() object {
	repo := r.repo
	head := repo.commits[r.HeadSHA]
	run := object{
		"id": r.ID, "node_id": nodeID("WFR", r.ID), "name": r.name(), "display_title": head.message,
		"workflow_id": repo.workflows[r.opts.Workflow], "path": r.opts.Workflow, "event": r.opts.Event,
		"run_number": r.number, "run_attempt": r.attempt, "status": r.status, "conclusion": orNull(r.conclusion),
		"head_sha": r.HeadSHA, "head_branch": r.branch, "head_commit": head.eventJSON(),
		"repository": repo.json(), "head_repository": repo.json(), "pull_requests": repo.linkedPulls(r.HeadSHA, r.branch),
		"actor": repo.s.userJSON(r.actor), "triggering_actor": repo.s.userJSON(r.actor),
		"created_at": stamp(r.created), "run_started_at": stamp(r.started), "updated_at": stamp(r.updated),
		"url": repo.apiURL("/actions/runs/%d", r.ID), "html_url": repo.webURL("/actions/runs/%d", r.ID),
	}
	if r.fork != nil {
		run["head_repository"], run["pull_requests"] = r.fork.headRepoJSON(), []object{}
	}
	return run
}

func (c *call) runInPath() *Run {
	id := c.number("id")
	return find(c.repo.runs, func(run *Run) bool { return run.ID == id })
}

func (c *call) getRun() reply {
	if run := c.runInPath(); run != nil {
		return ok(run.json())
	}
	return notFound()
}

func (c *call) listRuns() reply {
	var runs []*Run
	for _, run := range slices.Backward(c.repo.runs) {
		if !c.excludes("head_sha", run.HeadSHA) && !c.excludes("event", run.opts.Event) &&
			!c.excludes("branch", run.branch) && !c.excludes("status", run.status, run.conclusion) {
			runs = append(runs, run)
		}
	}
	return countedPage(c, "workflow_runs", runs[:min(len(runs), maxListedRuns)], (*Run).json)
}
