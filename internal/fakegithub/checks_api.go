package fakegithub

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"
)

const (
	maxOutputBytes     = 65535
	maxNameBytes       = 255
	maxAnnotations     = 50
	maxAnnotationBytes = 64 << 10
	maxActions         = 3
)

// checkRequest is the body that creates or updates a check run.
type checkRequest struct {
	Name        *string    `json:"name"`
	HeadSHA     string     `json:"head_sha"`
	ExternalID  string     `json:"external_id"`
	DetailsURL  string     `json:"details_url"`
	Status      string     `json:"status"`
	Conclusion  string     `json:"conclusion"`
	StartedAt   time.Time  `json:"started_at"`
	CompletedAt time.Time  `json:"completed_at"`
	Actions     *[]Action  `json:"actions"`
	Output      *checkText `json:"output"`
}

type checkText struct {
	Title, Summary, Text *string
	Annotations          []Annotation
}

// problem says why GitHub would refuse the request, or returns "".
func (in checkRequest) problem() string {
	conclusions := []string{"", "action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out"}
	switch {
	case in.Name != nil && (*in.Name == "" || len(*in.Name) > maxNameBytes) || len(in.ExternalID) > maxNameBytes:
		return "name or external_id is blank or too long"
	case !slices.Contains([]string{"", "queued", "in_progress", "completed"}, in.Status):
		return "status is not one that an App may set"
	case !slices.Contains(conclusions, in.Conclusion):
		return "conclusion is not one that an App may set"
	case (in.Status == "completed" || !in.CompletedAt.IsZero()) && in.Conclusion == "":
		return "conclusion is required when the run is completed"
	}
	if in.Actions != nil {
		if len(*in.Actions) > maxActions {
			return "no more than 3 actions are allowed"
		}
		for _, a := range *in.Actions {
			if !hasLength(a.Label, 20) || !hasLength(a.Description, 40) || !hasLength(a.Identifier, 20) {
				return "an action needs a label of up to 20 characters, a description of 40 and an identifier of 20"
			}
		}
	}
	if in.Output != nil {
		return in.Output.problem()
	}
	return ""
}

func hasLength(text string, limit int) bool {
	return text != "" && utf8.RuneCountInString(text) <= limit
}

func (out checkText) problem() string {
	switch {
	case out.Title == nil || out.Summary == nil:
		return "output needs both title and summary"
	case len(*out.Title) > maxNameBytes:
		return "title is too long"
	case len(*out.Summary) > maxOutputBytes || out.Text != nil && len(*out.Text) > maxOutputBytes:
		return "summary or text exceeds a maximum bytesize of 65535"
	case len(out.Annotations) > maxAnnotations:
		return "no more than 50 annotations are allowed"
	}
	for _, a := range out.Annotations {
		switch {
		case a.Path == "" || a.Message == "" || a.StartLine < 1 || a.EndLine < a.StartLine:
			return "an annotation needs a path, a message, and lines from 1"
		case !slices.Contains([]string{"notice", "warning", "failure"}, a.Level):
			return "annotation_level is invalid"
		case len(a.Message) > maxAnnotationBytes || len(a.RawDetails) > maxAnnotationBytes || utf8.RuneCountInString(a.Title) > 255:
			return "an annotation is too long"
		case a.StartLine != a.EndLine && (a.StartColumn != 0 || a.EndColumn != 0):
			return "annotations support columns only on the same line"
		}
	}
	return ""
}

func (c *call) createCheck() reply {
	var in checkRequest
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	switch problem := in.problem(); {
	case problem != "":
		return invalid("CheckRun", problem)
	case in.Name == nil:
		return invalid("CheckRun", "name is required")
	case c.repo.commits[in.HeadSHA] == nil:
		return noSuchCommit(in.HeadSHA)
	}
	run := &CheckRun{ID: c.nextID(), HeadSHA: in.HeadSHA, Status: "queued", repo: c.repo, started: c.now()}
	c.repo.checks = append(c.repo.checks, run)
	run.apply(in)
	run.emit("created", c.app.Login(), object{})
	if run.Completed() {
		run.emit("completed", c.app.Login(), object{})
	}
	return created(run.json())
}

func (c *call) updateCheck() reply {
	var in checkRequest
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	run := c.checkInPath()
	switch problem := in.problem(); {
	case run == nil:
		return notFound()
	case run.foreign:
		return refuse(http.StatusForbidden, "Invalid app_id: a check run can only be modified by the GitHub App that created it.")
	case problem != "":
		return invalid("CheckRun", problem)
	}
	wasCompleted := run.Completed()
	if wasCompleted {
		// GitHub answers 200 to these, and cannot be relied on to obey.
		if in.Conclusion == "" && in.Status != "" || in.Conclusion != "" && in.Conclusion != run.Conclusion {
			c.violate("check run %d had concluded %s, and was set to %s", run.ID, run.Conclusion, cmp.Or(in.Conclusion, in.Status))
		}
		in.Status, in.Conclusion = "", ""
	}
	run.apply(in)
	if run.Completed() && !wasCompleted {
		run.emit("completed", c.app.Login(), object{})
	}
	return ok(run.json())
}

func (c *CheckRun) apply(in checkRequest) {
	c.ExternalID, c.DetailsURL = cmp.Or(in.ExternalID, c.ExternalID), cmp.Or(in.DetailsURL, c.DetailsURL)
	c.Status, c.started = cmp.Or(in.Status, c.Status), cmp.Or(in.StartedAt, c.started)
	if in.Name != nil {
		c.Name = *in.Name
	}
	if in.Conclusion != "" {
		c.Status, c.Conclusion, c.completed = "completed", in.Conclusion, cmp.Or(in.CompletedAt, c.repo.s.now())
	}
	if in.Actions != nil {
		c.Actions = *in.Actions
	}
	if out := in.Output; out != nil {
		c.Title, c.Summary = *out.Title, *out.Summary
		if out.Text != nil {
			c.Text = *out.Text
		}
		c.Annotations = append(c.Annotations, out.Annotations...) // never replaced
	}
}

func (c *call) checkInPath() *CheckRun {
	id := c.number("id")
	return find(c.repo.checks, func(run *CheckRun) bool { return run.ID == id })
}

func (c *call) getCheck() reply {
	if run := c.checkInPath(); run != nil {
		return ok(run.json())
	}
	return notFound()
}

func (c *call) listAnnotations() reply {
	if run := c.checkInPath(); run != nil {
		return page(c, run.Annotations, Annotation.json)
	}
	return notFound()
}

func (c *call) listChecks() reply {
	head := c.commitInPath()
	if head == nil {
		return noSuchCommit(c.req.PathValue("ref"))
	}
	var runs []*CheckRun
	seen := map[string]bool{}
	for _, run := range slices.Backward(c.repo.checks) {
		if run.HeadSHA != head.sha {
			continue
		}
		appID := strconv.FormatInt(run.appID(), 10)
		superseded := seen[appID+run.Name] && c.query("filter") != "all"
		seen[appID+run.Name] = true
		if !superseded && !c.excludes("check_name", run.Name) && !c.excludes("status", run.Status) && !c.excludes("app_id", appID) {
			runs = append(runs, run)
		}
	}
	return countedPage(c, "check_runs", runs, (*CheckRun).json)
}
