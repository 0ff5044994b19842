package fakegithub_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"
	"time"

	fake "steadyplan/internal/fakegithub"
)

func TestAForksPullRequestIsFoundOnlyByItsHead(t *testing.T) {
	w := newWorld(t, fake.Options{}, nil)
	w.repo.OpenPull(fake.PullOptions{Branch: "topic"})
	pull := w.repo.OpenPull(fake.PullOptions{Branch: "topic", Fork: true})
	pull.Plan(nil)
	w.lastEvent("workflow_run").has(object{
		"action": "completed", "workflow.path": fake.PlanWorkflow, "installation.id": w.App().InstallationID,
		"workflow_run.pull_requests.#": 0, "workflow_run.head_repository.owner.login": "contributor",
	})
	w.get("~/commits/%s/pulls", pull.Head()).has(object{"#": 0})
	w.get("~/pulls?head=contributor:topic").has(object{"#": 1, "0.number": 2, "0.changed_files": nil})
	w.get("/repos/contributor/infra").expect(http.StatusNotFound)

	pull.DeleteFork()
	pull.Close()
	w.get("~/pulls").has(object{"#": 1})
	w.get("~/pulls/2").has(object{"state": "closed", "head.repo": nil})
}

func TestOneBranchCanHeadTwoPullRequests(t *testing.T) {
	w, first := twoHunks(t)
	w.repo.Commit("release", fake.Files{"notes": ""})
	second := w.repo.OpenPull(fake.PullOptions{Branch: first.Branch, Base: "release"})
	if head := first.Push(fake.Files{"new": ""}); second.Head() != head {
		t.Error("the push moved only one pull request")
	}
	first.Plan(nil)
	w.lastEvent("workflow_run").has(object{"workflow_run.pull_requests.#": 2})

	second.SetBase("main")
	w.lastEvent("pull_request").has(object{"action": "edited", "changes.base.ref.from": "release", "pull_request.base.ref": "main"})
	w.get("~/issues/2/events").has(object{"0.event": "base_ref_changed"})
}

func TestRerunsKeepOrDropArtifacts(t *testing.T) {
	w, pull := twoHunks(t)
	run := pull.Plan(nil)
	artifacts := fmt.Sprintf("~/actions/runs/%d/artifacts", run.ID)
	run.RerunFailed()
	newer := run.Upload("tfplan", nil)
	w.get("%s", artifacts).has(object{"total_count": 2, "artifacts.0.id": newer.ID, "artifacts.1.name": "tfplan"})
	run.RerunAll()
	w.get("%s", artifacts).has(object{"total_count": 0})
	w.get("~/actions/runs?head_sha=%s", pull.Head()).has(object{"total_count": 1, "workflow_runs.0.run_attempt": 3, "workflow_runs.0.conclusion": nil})
	w.get("~/actions/runs?head_sha=%s", pull.Push(nil)).has(object{"total_count": 0})
}

func TestTheBlobHostRefusesTokensAndOldLinks(t *testing.T) {
	w, pull := twoHunks(t)
	run := pull.StartRun(fake.RunOptions{})
	download := fmt.Sprintf("~/actions/artifacts/%d/zip", run.Upload("tfplan", fake.Files{"plan.json": "{}"}).ID)
	link := w.get("%s", download).expect(http.StatusFound).header.Get("Location")
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(w.as("").get("%s", link).expect(http.StatusOK).body))
	w.expectViolations(0)

	w.get("%s", link).expect(http.StatusBadRequest)
	w.expectViolations(1)
	w.advance(62 * time.Second)
	w.as("").get("%s", link).expect(http.StatusForbidden)

	run.Expire()
	w.get("%s", download).expect(http.StatusGone)
	w.get("~/actions/runs/%d/artifacts", run.ID).has(object{"artifacts.0.digest": digest, "artifacts.0.expired": true})
}
