package fakegithub

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Artifact is a file that a workflow run uploaded.
type Artifact struct {
	ID   int64
	Name string

	run     *Run
	attempt int
	content string
	digest  string
	expired bool
	created time.Time
}

// Upload adds an artifact that is a zip of the files.
func (r *Run) Upload(name string, files Files) *Artifact {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(path)
		if err != nil {
			panic("fakegithub: " + err.Error())
		}
		_, _ = io.WriteString(w, files[path]) // a buffer takes all
	}
	archive.Close()
	return r.UploadRaw(name, buffer.Bytes())
}

// UploadRaw adds an artifact that is served as these bytes, as with `archive: false`.
func (r *Run) UploadRaw(name string, content []byte) *Artifact {
	s := r.repo.s
	artifact := &Artifact{Name: name, run: r, content: string(content)}
	if !s.opts.Enterprise { // which has only the old uploads, without digests
		artifact.digest = fmt.Sprintf("sha256:%x", sha256.Sum256(content))
	}
	defer s.lock()()
	taken := find(r.artifacts, func(a *Artifact) bool { return a.Name == name && a.attempt == r.attempt }) != nil
	if taken || strings.Contains(name, "/") {
		panic("fakegithub: cannot upload an artifact named " + name)
	}
	artifact.ID, artifact.attempt, artifact.created = s.nextID(), r.attempt, s.now()
	r.artifacts = append(r.artifacts, artifact)
	return artifact
}

// Expire ends the retention of the run's artifacts. They stay listed, and downloading one answers 410.
func (r *Run) Expire() {
	defer r.repo.s.lock()()
	for _, artifact := range r.artifacts {
		artifact.expired = true
	}
}

// Expire ends the retention of this artifact alone.
func (a *Artifact) Expire() {
	defer a.run.repo.s.lock()()
	a.expired = true
}

// Corrupt changes the bytes that are served, so that they no longer have the listed digest.
func (a *Artifact) Corrupt() {
	defer a.run.repo.s.lock()()
	a.content += "\n"
}

func (a *Artifact) json() object {
	repo := a.run.repo
	return object{
		"id": a.ID, "node_id": nodeID("AR", a.ID), "name": a.Name, "size_in_bytes": len(a.content),
		"expired": a.expired, "digest": orNull(a.digest),
		"created_at": stamp(a.created), "updated_at": stamp(a.created), "expires_at": stamp(a.created.AddDate(0, 0, 90)),
		"archive_download_url": repo.apiURL("/actions/artifacts/%d/zip", a.ID),
		"workflow_run":         object{"id": a.run.ID, "repository_id": repo.ID, "head_branch": a.run.branch, "head_sha": a.run.HeadSHA},
	}
}

func (c *call) listArtifacts() reply {
	run := c.runInPath()
	if run == nil {
		return notFound()
	}
	// Newest first, so that a client which lets the last of a name win is found out.
	var artifacts []*Artifact
	for _, artifact := range slices.Backward(run.artifacts) {
		if !c.excludes("name", artifact.Name) {
			artifacts = append(artifacts, artifact)
		}
	}
	return countedPage(c, "artifacts", artifacts, (*Artifact).json)
}

func (c *call) downloadArtifact() reply {
	id := c.number("id")
	for _, run := range c.repo.runs {
		switch artifact := find(run.artifacts, func(a *Artifact) bool { return a.ID == id }); {
		case artifact == nil:
		case artifact.expired:
			return refuse(http.StatusGone, "Artifact has expired")
		default:
			return c.redirect(opBlobArtifact, time.Minute, raw(artifact.content))
		}
	}
	return notFound()
}
