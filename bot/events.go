package bot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"steadyplan/bot/command"
	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
)

type account struct{ Login, Type string }

type repository struct {
	ID       int64
	Name     string
	FullName string `json:"full_name"`
	Owner    account
}

// commitRef is what workflow runs, check runs and check suites say about their commit.
type commitRef struct {
	HeadSHA           string     `json:"head_sha"`
	HeadBranch        string     `json:"head_branch"`
	HeadRepository    repository `json:"head_repository"`
	ID                int64
	Attempt           int   `json:"run_attempt"`
	WorkflowID        int64 `json:"workflow_id"`
	Name, Event, Path string
	Suite             struct {
		HeadBranch string `json:"head_branch"`
	} `json:"check_suite"`
	PullRequests []struct {
		Number int
		Base   struct{ Repo repository }
	} `json:"pull_requests"`
}

// event has the few fields of a webhook that say where to look. All else is read from GitHub when the job runs.
type event struct {
	Action       string
	Installation struct{ ID int64 }
	Repository   repository
	Sender       account

	Number      int
	Before      string
	PullRequest struct {
		Number  int
		Head    struct{ SHA string }
		Updated time.Time `json:"updated_at"`
	} `json:"pull_request"`
	Changes struct {
		Base *struct{}
		Body struct{ From string }
	}
	Issue struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	Comment struct {
		ID   int64
		Body string
		User account
	}
	WorkflowRun     commitRef                   `json:"workflow_run"`
	CheckRun        commitRef                   `json:"check_run"`
	CheckSuite      commitRef                   `json:"check_suite"`
	RequestedAction struct{ Identifier string } `json:"requested_action"`
	MergeGroup      struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
}

var eventReaders = map[string]func(*event) []Job{
	"pull_request":  (*event).pullRequestJobs,
	"workflow_run":  (*event).workflowRunJobs,
	"issue_comment": (*event).commentJobs,
	"check_run":     (*event).checkRunJobs,
	"check_suite":   (*event).checkSuiteJobs,
	"merge_group":   (*event).mergeGroupJobs,
}

// JobsFor turns a webhook into jobs. An event that is none of the bot's business gives none.
func JobsFor(name, delivery string, payload []byte) ([]Job, error) {
	read, known := eventReaders[name]
	if !known {
		return nil, nil
	}
	var e event
	if err := json.Unmarshal(payload, &e); err != nil {
		return nil, fmt.Errorf("read the %s event: %w", name, err)
	}
	owner, repo := e.Repository.names()
	jobs := read(&e)
	for i := range jobs {
		job := &jobs[i]
		if e.Installation.ID == 0 || owner == "" || repo == "" || job.Pull <= 0 && job.SHA == "" {
			return nil, fmt.Errorf("the %s event does not name its installation, its repository and a pull request or commit", name)
		}
		job.Version, job.Installation = JobVersion, e.Installation.ID
		job.RepositoryID, job.Owner, job.Repository = e.Repository.ID, owner, repo
		if job.MergeKey() == "" {
			job.Delivery, job.Sender = delivery, cmp.Or(job.Sender, e.Sender.Login)
		}
	}
	return jobs, nil
}

func (r repository) names() (owner, name string) {
	owner, name, _ = strings.Cut(r.FullName, "/")
	return cmp.Or(r.Owner.Login, owner), cmp.Or(r.Name, name)
}

func (e *event) pullRequestJobs() []Job {
	rebased := e.Action == "edited" && e.Changes.Base != nil
	if !rebased && !slices.Contains([]string{"opened", "reopened", "synchronize", "ready_for_review", "closed"}, e.Action) {
		return nil
	}
	job := Job{Kind: Review, Pull: cmp.Or(e.PullRequest.Number, e.Number), SHA: e.PullRequest.Head.SHA, Before: e.Before}
	if rebased {
		job.BaseChanged = max(0, e.PullRequest.Updated.Unix())
	}
	return []Job{job}
}

func (e *event) workflowRunJobs() []Job {
	run := e.WorkflowRun
	var news *RunNews
	if run.ID != 0 && run.Attempt != 0 && run.Path != "" {
		news = &RunNews{ID: run.ID, Attempt: run.Attempt, WorkflowID: run.WorkflowID, Path: run.Path, Event: run.Event, Ended: e.Action == "completed"}
	}
	if run.Event == "merge_group" {
		return []Job{{Kind: ReviewGroup, SHA: run.HeadSHA, Branch: run.HeadBranch, Run: news}}
	}
	var jobs []Job
	for _, pull := range run.PullRequests {
		if pull.Number > 0 && pull.Base.Repo.ID == e.Repository.ID {
			jobs = append(jobs, Job{Kind: Review, Pull: pull.Number, SHA: run.HeadSHA, Run: news})
		}
	}
	if jobs != nil {
		return jobs
	}
	// GitHub lists no pull request for a fork's run.
	headOwner, _ := run.HeadRepository.names()
	return []Job{{Kind: Locate, SHA: run.HeadSHA, HeadOwner: headOwner, Branch: run.HeadBranch, Run: news}}
}

func (e *event) commentJobs() []Job {
	if e.Issue.PullRequest == nil {
		return nil
	}
	if e.Action != "created" {
		// Editing or deleting the bot's reply takes an acceptance back.
		if marker.ParseComment(e.Comment.Body).Accepted != nil || marker.ParseComment(e.Changes.Body.From).Accepted != nil {
			return []Job{{Kind: Review, Pull: e.Issue.Number}}
		}
		return nil
	}
	if e.Sender.Type == "Bot" || e.Comment.User.Type == "Bot" {
		return nil
	}
	given, ok := command.Parse(e.Comment.Body)
	if !ok {
		return nil
	}
	return []Job{{Kind: Comment, Pull: e.Issue.Number, Sender: e.Comment.User.Login, CommentID: e.Comment.ID, Command: &given}}
}

func (e *event) checkRunJobs() []Job {
	job := Job{SHA: e.CheckRun.HeadSHA, Branch: e.CheckRun.Suite.HeadBranch}
	switch {
	case cmp.Or(e.CheckRun.Name, hub.CheckName) != hub.CheckName:
		return nil
	case e.Action == "rerequested":
		job.Kind = Rerun
	case e.Action == "requested_action" && e.RequestedAction.Identifier == applyFixesButton.Identifier:
		job.Kind = ApplyFixes
	default:
		return nil
	}
	return []Job{job}
}

func (e *event) checkSuiteJobs() []Job {
	if e.Action != "rerequested" {
		return nil
	}
	return []Job{{Kind: Rerun, SHA: e.CheckSuite.HeadSHA, Branch: e.CheckSuite.HeadBranch}}
}

func (e *event) mergeGroupJobs() []Job {
	if e.Action != "checks_requested" {
		return nil
	}
	group := e.MergeGroup
	return []Job{{
		Kind: ReviewGroup, SHA: group.HeadSHA, Branch: strings.TrimPrefix(group.HeadRef, "refs/heads/"),
		BaseSHA: group.BaseSHA, Target: strings.TrimPrefix(group.BaseRef, "refs/heads/"),
	}}
}
