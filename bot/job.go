package bot

import (
	"fmt"
	"time"

	"steadyplan/bot/command"
)

// JobVersion is the format of a stored Job. Handle refuses one from a later version.
const JobVersion = 1

// Kind says what a job asks for.
type Kind string

// The kinds of job.
const (
	// Review looks at a pull request again.
	Review Kind = "review"
	// Locate finds the pull requests that a commit heads, and follows up with a job for each.
	Locate Kind = "locate"
	// ReviewGroup looks at a merge queue's commit again.
	ReviewGroup Kind = "review-group"
	// Comment obeys a command in a comment.
	Comment Kind = "comment"
	// Rerun reads the plans again into a new check run, for /recheck or one of the Re-run buttons.
	Rerun Kind = "rerun"
	// ApplyFixes answers the check run's button.
	ApplyFixes Kind = "apply-fixes"
)

// Job is a unit of work as a queue stores it. It holds ids and a command's words, and nothing from a plan.
type Job struct {
	Version      int    `json:"version"`
	Kind         Kind   `json:"kind"`
	Installation int64  `json:"installation"`
	RepositoryID int64  `json:"repository_id"`
	Owner        string `json:"owner"`
	Repository   string `json:"repository"`

	// Pull is 0 when the event names only a commit.
	Pull int `json:"pull,omitempty"`
	// SHA is the head as the event knew it, and Before the head that a push replaced.
	SHA    string `json:"sha,omitempty"`
	Before string `json:"before,omitempty"`
	// HeadOwner and Branch say where SHA was pushed.
	HeadOwner string `json:"head_owner,omitempty"`
	Branch    string `json:"branch,omitempty"`
	// BaseSHA is the parent of a merge queue's commit, and Target the branch that it merges into.
	BaseSHA string `json:"base_sha,omitempty"`
	Target  string `json:"target,omitempty"`

	// Run is set when a workflow run's event is the only reason to look.
	Run *RunNews `json:"run,omitempty"`

	// Delivery, Sender, CommentID and Command are set for commands and clicks.
	Delivery  string           `json:"delivery,omitempty"`
	Sender    string           `json:"sender,omitempty"`
	CommentID int64            `json:"comment_id,omitempty"`
	Command   *command.Command `json:"command,omitempty"`

	// BaseChanged is when the pull request got another base branch, in Unix seconds.
	BaseChanged int64 `json:"base_changed,omitempty"`
	// Since and Due are when a follow-up's wait began and when to look again, in Unix seconds.
	Since int64 `json:"since,omitempty"`
	Due   int64 `json:"due,omitempty"`
	// Ends is set when the wait runs out at Due.
	Ends bool `json:"ends,omitempty"`
}

// RunNews says that an attempt of a workflow run has started or ended.
type RunNews struct {
	ID         int64  `json:"id"`
	Attempt    int    `json:"attempt"`
	WorkflowID int64  `json:"workflow_id"`
	Path       string `json:"path"`
	Event      string `json:"event"`
	Ended      bool   `json:"ended,omitempty"`
}

// FollowUp is a job to queue before the one that returned it counts as done. Running it early does no harm.
type FollowUp struct {
	Job   Job
	Delay time.Duration
}

// Group names the jobs that must never overlap. A coarser group, such as RepositoryID, serves too, and is needed
// when several processes share a queue.
func (j Job) Group() string {
	if j.Pull != 0 {
		return fmt.Sprintf("%d/pull/%d", j.RepositoryID, j.Pull)
	}
	return fmt.Sprintf("%d/commit/%s", j.RepositoryID, j.SHA)
}

// MergeKey is the same for jobs of which one is enough, as long as that one has not started yet.
// It is empty for commands and clicks, which are never merged.
func (j Job) MergeKey() string {
	switch j.Kind {
	case Review, Locate, ReviewGroup:
		return fmt.Sprintf("%s/%s/%s/%s/%s:%s/%s/%d/%d/%v", j.Group(), j.Kind, j.SHA, j.Before, j.HeadOwner, j.Branch, j.BaseSHA, j.BaseChanged, j.Due, j.Run)
	default:
		return ""
	}
}

// about returns a job of the given kind for a pull request in the same repository.
func (j Job) about(kind Kind, pull int, sha string) Job {
	next := Job{
		Version: JobVersion, Kind: kind, Installation: j.Installation,
		RepositoryID: j.RepositoryID, Owner: j.Owner, Repository: j.Repository, Pull: pull, SHA: sha,
	}
	if next.MergeKey() == "" {
		// A queue drops a delivery that it has had, so the follow-up needs a name of its own.
		next.Delivery, next.Sender = fmt.Sprintf("%s/%d", j.request(), pull), j.Sender
	}
	return next
}

// request names a command or click, so that it is answered once however often it arrives.
func (j Job) request() string {
	if j.CommentID != 0 {
		return fmt.Sprintf("comment-%d", j.CommentID)
	}
	return j.Delivery
}

// WaitError is a failure that another attempt cannot mend before Wait has passed, such as a rate limit.
type WaitError struct {
	Wait time.Duration
	Err  error
}

func (e *WaitError) Error() string { return fmt.Sprintf("%v (retry in %s)", e.Err, e.Wait) }
func (e *WaitError) Unwrap() error { return e.Err }
