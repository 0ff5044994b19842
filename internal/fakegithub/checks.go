package fakegithub

import (
	"slices"
	"time"
)

// CheckRun is a check run.
type CheckRun struct {
	ID          int64
	Name        string
	HeadSHA     string
	ExternalID  string
	DetailsURL  string
	Status      string
	Conclusion  string
	Title       string
	Summary     string
	Text        string
	Annotations []Annotation
	Actions     []Action

	repo               *Repo
	foreign            bool // it is another App's
	started, completed time.Time
}

// Annotation is a check run's note on some lines.
type Annotation struct {
	Path        string `json:"path"`
	StartLine   int    `json:"start_line"`
	EndLine     int    `json:"end_line"`
	StartColumn int    `json:"start_column"`
	EndColumn   int    `json:"end_column"`
	Level       string `json:"annotation_level"`
	Title       string `json:"title"`
	Message     string `json:"message"`
	RawDetails  string `json:"raw_details"`
}

// Action is a check run's button.
type Action struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Identifier  string `json:"identifier"`
}

// Completed reports whether the run has concluded.
func (c CheckRun) Completed() bool { return c.Status == "completed" }

// Passes reports whether the run satisfies a required check, as neutral and skipped ones do too.
func (c CheckRun) Passes() bool {
	return slices.Contains([]string{"success", "neutral", "skipped"}, c.Conclusion)
}

// CheckRuns returns the App's check runs on a commit, oldest first.
func (r *Repo) CheckRuns(sha string) []CheckRun {
	defer r.s.lock()()
	var runs []CheckRun
	for _, run := range r.checks {
		if run.HeadSHA == sha && !run.foreign {
			runs = append(runs, *run)
		}
	}
	return runs
}

// Check returns the App's newest check run on a commit, which is the one that decides; or the zero value.
func (r *Repo) Check(sha string) CheckRun {
	if runs := r.CheckRuns(sha); len(runs) > 0 {
		return runs[len(runs)-1]
	}
	return CheckRun{}
}

// CheckRuns returns the App's check runs on the head, oldest first.
func (p *Pull) CheckRuns() []CheckRun { return p.Repo.CheckRuns(p.Head()) }

// Check returns the App's newest check run on the head, or the zero value.
func (p *Pull) Check() CheckRun { return p.Repo.Check(p.Head()) }

// AddForeignCheck adds a completed check run that belongs to another App, whatever its name.
func (r *Repo) AddForeignCheck(sha, name, conclusion string) {
	defer r.s.lock()()
	r.checks = append(r.checks, &CheckRun{
		ID: r.s.nextID(), Name: name, HeadSHA: r.mustResolve(sha).sha, Status: "completed", Conclusion: conclusion,
		repo: r, foreign: true, started: r.s.now(), completed: r.s.now(),
	})
}

// Click presses one of a completed check run's buttons as a user.
func (c CheckRun) Click(sender, identifier string) {
	if !c.Completed() || !slices.ContainsFunc(c.Actions, func(a Action) bool { return a.Identifier == identifier }) {
		panic("fakegithub: the check run shows no button " + identifier)
	}
	defer c.repo.s.lock()()
	c.emit("requested_action", sender, object{"requested_action": object{"identifier": identifier}})
}

// Rerun presses the check run's "Re-run" as a user. The run itself does not change.
func (c CheckRun) Rerun(sender string) {
	defer c.repo.s.lock()()
	c.emit("rerequested", sender, object{})
}

// RerunSuite presses "Re-run all checks" as a user.
func (c CheckRun) RerunSuite(sender string) {
	defer c.repo.s.lock()()
	c.repo.emit("check_suite", "rerequested", sender, object{"check_suite": c.suiteJSON()})
}

func (c *CheckRun) emit(action, sender string, payload object) {
	run := c.json()
	run["check_suite"] = c.suiteJSON()
	payload["check_run"] = run
	c.repo.emit("check_run", action, sender, payload)
}

func (c *CheckRun) appID() int64 {
	if c.foreign {
		return 15368
	}
	return c.repo.s.app.ID
}

func (c *CheckRun) appJSON() object {
	if c.foreign {
		return object{"id": c.appID(), "slug": "github-actions", "name": "GitHub Actions"}
	}
	return c.repo.s.appJSON()
}

func (c *CheckRun) suiteID() int64 {
	if c.foreign {
		return c.ID
	}
	if c.repo.suites[c.HeadSHA] == 0 {
		c.repo.suites[c.HeadSHA] = c.repo.s.nextID()
	}
	return c.repo.suites[c.HeadSHA]
}

func (c *CheckRun) suiteJSON() object {
	r := c.repo
	var branch any // null for a fork
	for _, p := range r.pulls {
		if p.forkID == 0 && p.commitToReview(c.HeadSHA) != nil {
			branch = p.Branch
		}
	}
	if group := find(r.queue, func(g *MergeGroup) bool { return g.HeadSHA == c.HeadSHA }); group != nil {
		branch = group.Branch
	}
	return object{
		"id": c.suiteID(), "head_sha": c.HeadSHA, "head_branch": branch, "status": c.Status, "conclusion": orNull(c.Conclusion),
		"app": c.appJSON(), "pull_requests": r.linkedPulls(c.HeadSHA, ""), "head_commit": r.commits[c.HeadSHA].eventJSON(),
	}
}

// json leaves out the buttons and the annotations, as GitHub does.
func (c *CheckRun) json() object {
	return object{
		"id": c.ID, "node_id": nodeID("CR", c.ID), "name": c.Name, "head_sha": c.HeadSHA, "external_id": c.ExternalID,
		"status": c.Status, "conclusion": orNull(c.Conclusion), "started_at": stamp(c.started), "completed_at": stamp(c.completed),
		"url": c.repo.apiURL("/check-runs/%d", c.ID), "html_url": c.repo.webURL("/runs/%d", c.ID), "details_url": orNull(c.DetailsURL),
		"app": c.appJSON(), "check_suite": object{"id": c.suiteID()}, "pull_requests": c.repo.linkedPulls(c.HeadSHA, ""),
		"output": object{
			"title": orNull(c.Title), "summary": orNull(c.Summary), "text": orNull(c.Text), "annotations_count": len(c.Annotations),
		},
	}
}

func (a Annotation) json() object {
	return object{
		"path": a.Path, "start_line": a.StartLine, "end_line": a.EndLine, "annotation_level": a.Level,
		"start_column": orNull(a.StartColumn), "end_column": orNull(a.EndColumn),
		"title": orNull(a.Title), "message": a.Message, "raw_details": orNull(a.RawDetails),
	}
}
