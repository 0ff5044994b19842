package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

// The accounts that every repository knows. Any other login is a stranger, who may only read.
const (
	Author     = "author"     // opens the pull requests; a writer
	Maintainer = "maintainer" // a writer
	Reader     = "reader"
	Dependabot = "dependabot[bot]"
)

// DefaultBranch is every repository's default branch.
const DefaultBranch = "main"

// Repo is a repository on which the App is installed.
type Repo struct {
	ID          int64
	Owner, Name string

	s         *Server
	roles     map[string]string
	branches  map[string]*commit
	commits   map[string]*commit // those of forks' pull requests too
	objects   map[string]*node
	pulls     []*Pull
	runs      []*Run
	workflows map[string]int64
	checks    []*CheckRun
	suites    map[string]int64
	queue     []*MergeGroup
}

// NewRepo creates the repository "owner/name" with the files on its default branch.
func (s *Server) NewRepo(fullName string, files Files) *Repo {
	defer s.lock()()
	owner, name, _ := strings.Cut(fullName, "/")
	if name == "" || s.repos[strings.ToLower(fullName)] != nil {
		panic("fakegithub: cannot create the repository " + fullName)
	}
	r := &Repo{
		ID: s.nextID(), Owner: owner, Name: name, s: s,
		roles:     map[string]string{Author: "write", Maintainer: "maintain"},
		branches:  map[string]*commit{},
		commits:   map[string]*commit{},
		objects:   map[string]*node{},
		workflows: map[string]int64{},
		suites:    map[string]int64{},
	}
	r.branches[DefaultBranch] = r.newCommit(nil, Maintainer, "Start", files)
	s.repos[strings.ToLower(fullName)] = r
	return r
}

// FullName returns "owner/name".
func (r *Repo) FullName() string { return r.Owner + "/" + r.Name }

// SetRole makes a user's role admin, maintain, write, triage, read or none. With "unknown", asking for it answers 404.
func (r *Repo) SetRole(login, role string) {
	defer r.s.lock()()
	r.roles[login] = role
}

// Commit commits a change to a branch and returns the commit. A new branch starts from the default branch.
func (r *Repo) Commit(branch string, changes Files) string {
	defer r.s.lock()()
	parent := cmp.Or(r.branches[branch], r.branches[DefaultBranch])
	head := r.newCommit(parent, Maintainer, "Change "+branch, changes)
	r.moveBranch(branch, head, Maintainer)
	return head.sha
}

// Files returns all files at a branch or commit.
func (r *Repo) Files(ref string) Files {
	defer r.s.lock()()
	return r.mustResolve(ref).contents()
}

// moveBranch also moves the open pull requests that the branch heads.
func (r *Repo) moveBranch(branch string, to *commit, sender string) {
	r.branches[branch] = to
	for _, p := range r.pulls {
		if p.forkID == 0 && p.Branch == branch && p.open() {
			p.moveHead(to, sender)
		}
	}
}

// resolve returns the commit that a hash, a branch or a pull request's ref names, or nil.
func (r *Repo) resolve(ref string) *commit {
	ref = strings.TrimPrefix(ref, "refs/")
	if ref == "" || ref == "HEAD" {
		ref = DefaultBranch
	}
	var number int
	if _, err := fmt.Sscanf(ref, "pull/%d/head", &number); err == nil && r.findPull(number) != nil {
		return r.findPull(number).head
	}
	return cmp.Or(r.commits[ref], r.branches[strings.TrimPrefix(ref, "heads/")])
}

func (r *Repo) mustResolve(ref string) *commit {
	c := r.resolve(ref)
	if c == nil {
		panic("fakegithub: no commit " + ref + " in " + r.FullName())
	}
	return c
}

func (r *Repo) webURL(format string, args ...any) string {
	return r.s.WebURL + "/" + r.FullName() + fmt.Sprintf(format, args...)
}

func (r *Repo) apiURL(format string, args ...any) string {
	return r.s.APIURL + "/repos/" + r.FullName() + fmt.Sprintf(format, args...)
}

func (r *Repo) json() object { return r.s.repoJSON(r.ID, r.Owner, r.Name, false) }

func (s *Server) repoJSON(id int64, owner, name string, fork bool) object {
	fullName := owner + "/" + name
	return object{
		"id": id, "node_id": nodeID("R", id), "name": name, "full_name": fullName, "owner": s.userJSON(owner),
		"private": true, "fork": fork, "archived": false, "default_branch": DefaultBranch,
		"url": s.APIURL + "/repos/" + fullName, "html_url": s.WebURL + "/" + fullName,
	}
}

func (s *Server) userJSON(login string) object {
	if s.users[login] == 0 {
		s.users[login] = s.nextID()
	}
	return object{
		"login": login, "id": s.users[login], "node_id": nodeID("U", s.users[login]),
		"type": accountType(login), "html_url": s.WebURL + "/" + login,
	}
}

func accountType(login string) string {
	if strings.HasSuffix(login, "[bot]") {
		return "Bot"
	}
	return "User"
}

func (c *call) getRepo() reply { return ok(c.repo.json()) }

func (c *call) getPermission() reply {
	login := c.req.PathValue("user")
	role := cmp.Or(c.repo.roles[login], "read")
	permission := role
	switch role {
	case "unknown":
		return refuse(http.StatusNotFound, login+" is not a user")
	case "maintain":
		permission = "write"
	case "triage":
		permission = "read"
	}
	return ok(object{"permission": permission, "role_name": role, "user": c.userJSON(login)})
}
