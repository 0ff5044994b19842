package hub

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
)

// Entry is a file, link, folder or submodule of a commit.
type Entry struct {
	Path, Mode, Type, SHA string
	Size                  int64
}

// mostTreeRequests bounds the walk of a tree that is too large for one answer.
const mostTreeRequests = 500

// ErrTreeTooLarge means that a commit has more files than can be listed.
var ErrTreeTooLarge = fmt.Errorf("the commit's files cannot be listed within the limit of %d requests", mostTreeRequests)

// Tree lists everything in a commit.
func (r *Repo) Tree(ctx context.Context, commit string) ([]Entry, error) {
	var all []Entry
	pending := []Entry{{SHA: commit}}
	for requests := 0; len(pending) > 0; requests++ {
		if requests > mostTreeRequests {
			return nil, ErrTreeTooLarge
		}
		folder := pending[0]
		pending = pending[1:]
		entries, truncated, err := r.tree(ctx, folder.SHA, "?recursive=1")
		if truncated {
			requests++
			entries, _, err = r.tree(ctx, folder.SHA, "")
		}
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			entry.Path = path.Join(folder.Path, entry.Path)
			if all = append(all, entry); truncated && entry.Type == "tree" {
				pending = append(pending, entry)
			}
		}
	}
	return all, nil
}

func (r *Repo) tree(ctx context.Context, sha, query string) (entries []Entry, truncated bool, err error) {
	var answer struct {
		Tree      []Entry
		Truncated bool
	}
	err = r.get(ctx, r.path("/git/trees/%s%s", url.PathEscape(sha), query), &answer)
	return answer.Tree, answer.Truncated, err
}

// encoded is a file as GitHub puts it into JSON.
type encoded struct{ SHA, Encoding, Content string }

// Blob reads one file by its hash.
func (r *Repo) Blob(ctx context.Context, sha string) ([]byte, error) {
	var raw bytes.Buffer
	_, err := r.send(ctx, http.MethodGet, r.path("/git/blobs/%s", url.PathEscape(sha)), nil, &raw, func(request *http.Request) {
		request.Header.Set("Accept", "application/vnd.github.raw+json")
	})
	// A server that does not know the raw type answers in JSON. No file can hold its own hash.
	if file := (encoded{}); json.Unmarshal(raw.Bytes(), &file) == nil && file.SHA == sha {
		return base64.StdEncoding.DecodeString(file.Content)
	}
	return raw.Bytes(), err
}

// Tarball starts the download of a commit's files. It may lack some, or hold them altered.
func (r *Repo) Tarball(ctx context.Context, commit string) (io.ReadCloser, error) {
	return r.download(ctx, r.path("/tarball/%s", url.PathEscape(commit)))
}

// ErrNoSmallFile means that a path holds something other than what ReadFile can read.
var ErrNoSmallFile = errors.New("it is no plain file of at most 1 MB")

// ReadFile reads a small file at a ref, or on the default branch. The error for a missing one is fs.ErrNotExist.
func (r *Repo) ReadFile(ctx context.Context, name, ref string) ([]byte, error) {
	endpoint := r.path("/contents/%s", name)
	if ref != "" {
		endpoint += "?ref=" + url.QueryEscape(ref)
	}
	var answer json.RawMessage
	if err := r.get(ctx, endpoint, &answer); Status(err) == http.StatusNotFound {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	var file encoded
	if json.Unmarshal(answer, &file) != nil || file.Encoding != "base64" && file.Content == "" {
		return nil, ErrNoSmallFile
	}
	return base64.StdEncoding.DecodeString(file.Content)
}

// Comparison is what lies between two commits.
type Comparison struct {
	Base      struct{ SHA string } `json:"base_commit"`
	MergeBase struct{ SHA string } `json:"merge_base_commit"`
	Commits   []struct{ Commit Commit }
}

// ForkPoint returns the commit at which head left base, and the one that base stands for.
func (r *Repo) ForkPoint(ctx context.Context, base, head string) (fork, tip string, err error) {
	// Only the first page carries the diff, and every page the merge base.
	comparison, err := r.compare(ctx, base, head, "?per_page=1&page=2")
	if fork = comparison.MergeBase.SHA; err == nil && fork == "" {
		err = errors.New("GitHub did not tell the merge base")
	}
	return fork, cmp.Or(comparison.Base.SHA, fork), err
}

// Tip returns a branch's newest commit.
func (r *Repo) Tip(ctx context.Context, branch string) (string, error) {
	var ref struct{ Object struct{ SHA string } }
	err := r.get(ctx, r.path("/git/ref/heads/%s", (&url.URL{Path: branch}).EscapedPath()), &ref)
	return ref.Object.SHA, err
}

// Compare returns up to 250 of the commits that head has and base lacks.
func (r *Repo) Compare(ctx context.Context, base, head string) (Comparison, error) {
	return r.compare(ctx, base, head, "")
}

func (r *Repo) compare(ctx context.Context, base, head, query string) (comparison Comparison, err error) {
	err = r.get(ctx, r.path("/compare/%s...%s%s", url.PathEscape(base), url.PathEscape(head), query), &comparison)
	return comparison, err
}

// Commit is a commit's message and parents.
type Commit struct {
	Message string
	Parents []struct{ SHA string }
}

// Parent returns the first parent, if there is one.
func (c Commit) Parent() string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0].SHA
}

// ReadCommit reads a commit without its diff.
func (r *Repo) ReadCommit(ctx context.Context, sha string) (commit Commit, err error) {
	err = r.get(ctx, r.path("/git/commits/%s", url.PathEscape(sha)), &commit)
	return commit, err
}

// Commit writes whole files in one commit on a branch, unless the branch has moved.
func (r *Repo) Commit(ctx context.Context, branch Branch, headline, body string, files map[string][]byte) error {
	const mutation = `mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }`
	var additions []map[string]string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		additions = append(additions, map[string]string{"path": name, "contents": base64.StdEncoding.EncodeToString(files[name])})
	}
	return r.graphQL(ctx, mutation, map[string]any{"input": map[string]any{
		"branch":          map[string]string{"repositoryNameWithOwner": r.owner + "/" + r.name, "branchName": branch.Ref},
		"expectedHeadOid": branch.SHA,
		"message":         map[string]string{"headline": headline, "body": body},
		"fileChanges":     map[string]any{"additions": additions},
	}}, nil)
}
