package hub

import (
	"context"
	"io"
	"net/url"
	"slices"
	"time"
)

// Run is a workflow run, at its latest attempt.
type Run struct {
	ID             int64
	WorkflowID     int64 `json:"workflow_id"`
	Name           string
	Path           string
	Event          string
	Status         string
	Conclusion     string
	Attempt        int                    `json:"run_attempt"`
	Started        time.Time              `json:"run_started_at"`
	Created        time.Time              `json:"created_at"`
	HeadSHA        string                 `json:"head_sha"`
	HeadBranch     string                 `json:"head_branch"`
	HeadRepository Repository             `json:"head_repository"`
	PullRequests   []struct{ Number int } `json:"pull_requests"`
}

// Artifact is a file that a run uploaded.
type Artifact struct {
	ID      int64
	Name    string
	Size    int64 `json:"size_in_bytes"`
	Expired bool
	// Digest is sha256:HEX, or empty for an upload by an old action.
	Digest  string
	Created time.Time `json:"created_at"`
}

// Runs lists the workflow runs of a commit.
func (r *Repo) Runs(ctx context.Context, sha string) ([]Run, error) {
	type page struct {
		Runs []Run `json:"workflow_runs"`
	}
	runs, err := listIn(ctx, r.client, r.path("/actions/runs"), url.Values{"head_sha": {sha}}, func(p page) []Run { return p.Runs })
	// A server that ignored the filter would have another commit's plans vouch for this one.
	return slices.DeleteFunc(runs, func(run Run) bool { return run.HeadSHA != "" && run.HeadSHA != sha }), err
}

// Artifacts lists a run's artifacts, those of earlier attempts too.
func (r *Repo) Artifacts(ctx context.Context, run int64) ([]Artifact, error) {
	type page struct{ Artifacts []Artifact }
	return listIn(ctx, r.client, r.path("/actions/runs/%d/artifacts", run), nil, func(p page) []Artifact { return p.Artifacts })
}

// OpenArtifact starts the download of an artifact. One that has expired is Refused.
func (r *Repo) OpenArtifact(ctx context.Context, id int64) (io.ReadCloser, error) {
	return r.download(ctx, r.path("/actions/artifacts/%d/zip", id))
}
