package hub

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// User is an account.
type User struct{ Login string }

// Repository is a repository as pull requests and runs describe it. It is zero for a fork that was deleted.
type Repository struct {
	ID            int64
	FullName      string `json:"full_name"`
	HTMLURL       string `json:"html_url"`
	DefaultBranch string `json:"default_branch"`
}

// Branch is one side of a pull request.
type Branch struct {
	Ref, SHA string
	Repo     Repository
}

// Pull is a pull request. ChangedFiles and Mergeable are absent from lists.
type Pull struct {
	Number       int
	State        string
	Draft        bool
	User         User
	Head, Base   Branch
	ChangedFiles int `json:"changed_files"`
	Mergeable    *bool
	Merged       time.Time `json:"merged_at"`
}

// Open reports whether the pull request is neither closed nor merged.
func (p *Pull) Open() bool { return p.State != "closed" }

// FromFork reports whether the head is in another repository.
func (p *Pull) FromFork() bool {
	return p.Head.Repo.ID != p.Base.Repo.ID || p.Head.Repo.FullName != p.Base.Repo.FullName
}

// File is a file that a pull request changes. Patch is empty when the diff is too large.
type File struct {
	Name     string `json:"filename"`
	Previous string `json:"previous_filename"`
	Patch    string
}

// Pull reads a pull request.
func (r *Repo) Pull(ctx context.Context, number int) (*Pull, error) {
	pull := &Pull{Number: number}
	return pull, r.get(ctx, r.path("/pulls/%d", number), pull)
}

// OpenPulls lists the open pull requests from a head, given as owner:branch, or all of them.
func (r *Repo) OpenPulls(ctx context.Context, head string) ([]Pull, error) {
	query := url.Values{"state": {"open"}}
	if head != "" {
		query.Set("head", head)
	}
	return list[Pull](ctx, r.client, r.path("/pulls"), query)
}

// PullsWith lists the pull requests that hold a commit. GitHub leaves out those from forks.
func (r *Repo) PullsWith(ctx context.Context, sha string) ([]Pull, error) {
	return list[Pull](ctx, r.client, r.path("/commits/%s/pulls", url.PathEscape(sha)), nil)
}

// Files lists what a pull request changes at its present head, up to GitHub's limit of 3,000 files.
func (r *Repo) Files(ctx context.Context, number int) ([]File, error) {
	return list[File](ctx, r.client, r.path("/pulls/%d/files", number), nil)
}

// CanWrite reports whether the user may push to the repository.
func (r *Repo) CanWrite(ctx context.Context, login string) (bool, error) {
	if login == "" {
		return false, nil
	}
	var level struct{ Permission string }
	err := r.get(ctx, r.path("/collaborators/%s/permission", url.PathEscape(login)), &level)
	if Status(err) == http.StatusNotFound {
		return false, nil
	}
	return level.Permission == "admin" || level.Permission == "write", err
}

// QueueEntry is a pull request in a merge queue.
type QueueEntry struct {
	Position    int
	HeadCommit  struct{ OID string }
	PullRequest struct{ Number int }
}

// MergeQueue lists the front of a branch's merge queue, which is as far as GitHub builds at once.
func (r *Repo) MergeQueue(ctx context.Context, branch string) ([]QueueEntry, error) {
	const query = `query($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) {
    mergeQueue(branch: $branch) { entries(first: 100) { nodes { position headCommit { oid } pullRequest { number } } } }
  }
}`
	var data struct {
		Repository struct {
			MergeQueue struct{ Entries struct{ Nodes []QueueEntry } }
		}
	}
	err := r.graphQL(ctx, query, map[string]any{"owner": r.owner, "name": r.name, "branch": branch}, &data)
	return data.Repository.MergeQueue.Entries.Nodes, err
}
