package hub

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
)

// CheckName is the name that branch rules require.
const CheckName = "steadyplan"

// Check is a check run of ours that exists.
type Check struct {
	ID         int64
	Name       string
	Status     string
	ExternalID string `json:"external_id"`
	App        struct{ ID int64 }
}

// Completed reports whether the run has its conclusion, after which it cannot be reopened.
func (c Check) Completed() bool { return c.Status == "completed" }

// CheckContent is what a check run is to show. Without a Conclusion it is in progress.
type CheckContent struct {
	ExternalID string   `json:"external_id,omitempty"`
	Conclusion string   `json:"conclusion,omitempty"`
	Output     Output   `json:"output"`
	Actions    []Action `json:"actions,omitempty"`
}

// Output is a check run's page.
type Output struct {
	Title       string       `json:"title"`
	Summary     string       `json:"summary"`
	Annotations []Annotation `json:"annotations,omitempty"`
}

// Annotation marks lines of a file.
type Annotation struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Level     string `json:"annotation_level"`
	Title     string `json:"title"`
	Message   string `json:"message"`
}

// Action is a button on a check run.
type Action struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Identifier  string `json:"identifier"`
}

type checkRequest struct {
	CheckContent
	Name    string `json:"name"`
	HeadSHA string `json:"head_sha,omitempty"`
	Status  string `json:"status"`
}

func (c CheckContent) request(sha string) checkRequest {
	request := checkRequest{CheckContent: c, Name: CheckName, HeadSHA: sha, Status: "completed"}
	if c.Conclusion == "" {
		request.Status = "in_progress"
	}
	return request
}

// Checks lists our check runs on a commit, oldest first.
func (r *Repo) Checks(ctx context.Context, sha string) ([]Check, error) {
	type page struct {
		Checks []Check `json:"check_runs"`
	}
	app := r.app.options.AppID
	query := url.Values{"check_name": {CheckName}, "app_id": {fmt.Sprint(app)}, "filter": {"all"}}
	checks, err := listIn(ctx, r.client, r.path("/commits/%s/check-runs", url.PathEscape(sha)), query, func(p page) []Check { return p.Checks })
	checks = slices.DeleteFunc(checks, func(c Check) bool { return c.Name != CheckName || c.App.ID != 0 && c.App.ID != app })
	slices.SortFunc(checks, func(a, b Check) int { return cmp.Compare(a.ID, b.ID) })
	return checks, err
}

// CreateCheck starts a new check run.
func (r *Repo) CreateCheck(ctx context.Context, sha string, content CheckContent) error {
	return r.write(ctx, http.MethodPost, r.path("/check-runs"), content.request(sha))
}

// UpdateCheck changes an unfinished check run. Annotations add to those that it has.
func (r *Repo) UpdateCheck(ctx context.Context, id int64, content CheckContent) error {
	return r.write(ctx, http.MethodPatch, r.path("/check-runs/%d", id), content.request(""))
}

// SetExternalID changes what we store on a check run, and nothing that it shows.
func (r *Repo) SetExternalID(ctx context.Context, id int64, externalID string) error {
	return r.write(ctx, http.MethodPatch, r.path("/check-runs/%d", id), map[string]string{"external_id": externalID})
}
