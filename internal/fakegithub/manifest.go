package fakegithub

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"time"
	"unicode/utf8"

	"steadyplan/deploy"
)

// registration is an App that a browser asked for, and whose key nobody has collected yet.
type registration struct {
	manifest deploy.Manifest
	owner    string
	state    string
	expires  time.Time // zero until the user confirms
}

// routePages adds the pages of the manifest flow. The visitor counts as signed in, as Maintainer.
func (s *Server) routePages(mux *http.ServeMux) {
	mux.HandleFunc("POST /settings/apps/new", s.askToRegister)
	mux.HandleFunc("POST /organizations/{org}/settings/apps/new", s.askToRegister)
	mux.HandleFunc("POST /settings/apps/confirm", s.confirmRegistration)
	mux.HandleFunc("GET /favicon.ico", http.NotFound)
}

func (s *Server) askToRegister(w http.ResponseWriter, req *http.Request) {
	var manifest deploy.Manifest
	if err := json.Unmarshal([]byte(req.PostFormValue("manifest")), &manifest); err != nil {
		http.Error(w, "Invalid GitHub App configuration: the manifest is not JSON", http.StatusUnprocessableEntity)
		return
	}
	if problem := manifestProblem(manifest); problem != "" {
		http.Error(w, "Invalid GitHub App configuration: "+problem, http.StatusUnprocessableEntity)
		return
	}
	code, owner := rand.Text(), cmp.Or(req.PathValue("org"), Maintainer)
	s.mu.Lock()
	s.manifests[code] = registration{manifest: manifest, owner: owner, state: req.URL.Query().Get("state")}
	s.mu.Unlock()

	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, `<!doctype html><title>Create GitHub App</title>
<form method="post" action="/settings/apps/confirm"><input type="hidden" name="code" value="%s">
<button id="create">Create GitHub App for %s</button></form>`, code, html.EscapeString(owner))
}

func manifestProblem(m deploy.Manifest) string {
	switch {
	case m.URL == "" || m.Hook.URL == "":
		return "url wasn't supplied"
	case utf8.RuneCountInString(m.Name) > 34:
		return "Name cannot be longer than 34 characters"
	case onLoopback(m.Hook.URL):
		return "Hook url is not supported because it isn't reachable over the public Internet"
	}
	needs := map[string]string{
		"check_run": "checks", "check_suite": "checks", "issue_comment": "issues", "merge_group": "merge_queues",
		"pull_request": "pull_requests", "push": "contents", "workflow_run": "actions",
	}
	for _, event := range m.Events {
		if !grants(m.Permissions, needs[event], "read") {
			return "Default events are not supported by permissions: " + event
		}
	}
	return ""
}

func (s *Server) confirmRegistration(w http.ResponseWriter, req *http.Request) {
	code := req.PostFormValue("code")
	defer s.lock()()
	pending, found := s.manifests[code]
	if !found || !onLoopback(pending.manifest.RedirectURL) {
		http.NotFound(w, req)
		return
	}
	pending.expires = s.now().Add(time.Hour)
	s.manifests[code] = pending
	query := url.Values{"code": {code}, "state": {pending.state}}
	http.Redirect(w, req, pending.manifest.RedirectURL+"?"+query.Encode(), http.StatusFound)
}

// convertManifest hands over the new App's credentials, once. The new App takes the place of the old.
func (c *call) convertManifest() reply {
	code := c.req.PathValue("code")
	pending := c.manifests[code]
	if !c.now().Before(pending.expires) {
		return notFound()
	}
	key, err := newKey()
	if err != nil {
		return refuse(http.StatusInternalServerError, err.Error())
	}
	delete(c.manifests, code)
	clear(c.tokens)
	c.app = newApp(c.app.ID+1, pending.owner, pending.manifest, key)
	app := c.appJSON()
	app["pem"], app["webhook_secret"] = string(c.app.PrivateKey), c.app.WebhookSecret
	app["client_id"], app["client_secret"] = "Iv1."+rand.Text(), rand.Text()
	return created(app)
}
