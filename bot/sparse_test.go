package bot_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"steadyplan/internal/fakegithub"
)

// fields are the JSON keys that a GitHub leaves out of every answer and webhook, as an old server or a proxy may.
type fields []string

func (f fields) strip(data []byte) []byte {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	if decoder.UseNumber(); len(f) == 0 || decoder.Decode(&value) != nil {
		return data
	}
	f.remove(value)
	data, _ = json.Marshal(value)
	return data
}

func (f fields) remove(value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range f {
			delete(value, key)
		}
		if _, isRun := value["head_repository"]; isRun && len(f) > 0 {
			delete(value, "path")
		}
		for _, child := range value {
			f.remove(child)
		}
	case []any:
		for _, child := range value {
			f.remove(child)
		}
	}
}

func (f fields) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return response, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	stripped := *response
	stripped.Body = io.NopCloser(bytes.NewReader(f.strip(data)))
	return &stripped, err
}

func (w *world) without(operations ...string) {
	for _, op := range operations {
		w.Inject(fakegithub.Fault{Op: op, Status: 404, Times: fakegithub.Always})
	}
}

// sparseWorld has no optional field, and none of the operations that the bot can do without.
func sparseWorld(t *testing.T, more ...string) *world {
	w := newWorld(t)
	w.absent = append(strings.Fields(`created_at updated_at run_started_at merged_at run_attempt workflow_id digest size size_in_bytes
		changed_files mergeable draft default_branch html_url app pull_requests check_suite encoding truncated before`), more...)
	w.transport = w.absent
	w.restart()
	w.without("repos/compare-commits", "repos/list-pull-requests-associated-with-commit", "git/get-commit", "repos/download-tarball-archive",
		"reactions/create-for-issue-comment", "pulls/update-review-comment", "graphql/repository", "graphql/node")
	return w
}

func TestSparseGitHubTakesAFindingThroughItsLife(t *testing.T) {
	for name, more := range map[string][]string{"with records": nil, "without": {"external_id"}} {
		t.Run(name, func(t *testing.T) {
			w := sparseWorld(t, more...)
			pull := w.open(listed, padded(prod(renamed)))
			planProd(pull, renamed)
			w.expectOneOfEach(pull)
			pull.Check().Rerun(fakegithub.Maintainer)
			w.expect(pull, "failure", "read again").Click(fakegithub.Maintainer, "apply-fixes")
			w.expect(pull, "in_progress")
			w.contains(pull.Files()["envs/prod/main.tf"], "moved {")

			pull.Push(prod(replaced))
			planProd(pull, replaced)
			pull.Comment(fakegithub.Maintainer, "/accept "+w.findingID(pull)+" the bucket is empty")
			w.expect(pull, "success", "the bucket is empty")
			w.count("comments", len(pull.AppComments()), 2)
			if !pull.ReviewComments()[0].Minimized {
				t.Error("the comment of the finding that is gone still shows")
			}
		})
	}
}

func TestSparseGitHubEndsAWait(t *testing.T) {
	for _, started := range []bool{false, true} {
		w := sparseWorld(t, "external_id")
		pull := w.open("timeout: 3s\n", prod(grown))
		if started {
			pull.StartRun(fakegithub.RunOptions{})
		}
		w.expect(pull, "in_progress")
		w.pass(3 * time.Second)
		w.expect(pull, "timed_out")
		w.count("jobs left", len(w.queue), 0)
	}
}

func TestSparseGitHubTellsWorkflowsApart(t *testing.T) {
	w := sparseWorld(t)
	pull := w.open("", prod(grown))
	planProd(pull, replaced)
	run := pull.StartRun(fakegithub.RunOptions{Workflow: ".github/workflows/other.yml"})
	run.Upload("tfplan-envs-prod", planOf(original, grown))
	run.Complete("success")
	w.expect(pull, "failure", "data-loss")
}

func TestSparseGitHubShowsNoGreenForTheBetterOfTwoPulls(t *testing.T) {
	w := sparseWorld(t)
	repo := w.repo("")
	repo.Commit("release", files{"NOTES.md": "1.0"})
	accepted := repo.OpenPull(fakegithub.PullOptions{Files: prod(replaced)})
	planProd(accepted, replaced)
	id := w.findingID(accepted)
	repo.OpenPull(fakegithub.PullOptions{Branch: accepted.Branch, Base: "release"})
	w.TakeEvents()
	accepted.Comment(fakegithub.Maintainer, "/accept "+id+" empty on main")
	w.expect(accepted, "failure", "that of #2")
}

func TestSparseGitHubFindsTheGroupsAhead(t *testing.T) {
	w := sparseWorld(t)
	first := w.planned(replaced)
	first.Comment(fakegithub.Maintainer, "/accept "+w.findingID(first)+" the bucket is empty")
	planProd(first.Enqueue(), replaced)
	first.Repo.OpenPull(fakegithub.PullOptions{Files: files{"README.md": "x"}}).Enqueue().StartRun(lint)
	last := first.Repo.OpenPull(fakegithub.PullOptions{Files: files{"envs/prod/notes.tf": "locals {}\n"}}).Enqueue()
	planProd(last, replaced)
	w.expect(last, "success", "the bucket is empty")
}

func TestCheckThatRefusesItsRecordKeepsItsVerdict(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(grown)
	w.settle()
	w.without("checks/update")
	pull.StartRun(lint)
	w.expect(pull, "success")
}
