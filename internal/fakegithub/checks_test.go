package fakegithub_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	fake "steadyplan/internal/fakegithub"
)

func (w *world) check(pull *fake.Pull, fields object) answer {
	body := object{"name": "steadyplan", "head_sha": pull.Head()}
	maps.Copy(body, fields)
	return w.post("~/check-runs", body)
}

func annotated(count int, fields object) object {
	annotation := object{"path": "a", "start_line": 1, "end_line": 1, "annotation_level": "failure", "message": "m"}
	maps.Copy(annotation, fields)
	return object{"output": object{"title": "t", "summary": "s", "annotations": slices.Repeat([]object{annotation}, count)}}
}

func buttons(count int, label string) object {
	return object{"conclusion": "failure", "actions": slices.Repeat([]object{{"label": label, "description": "d", "identifier": "fix"}}, count)}
}

func TestCheckRunLimits(t *testing.T) {
	w, pull := twoHunks(t)
	for name, fields := range map[string]object{
		"summary in bytes":      {"output": object{"title": "t", "summary": strings.Repeat("é", 32_768)}},
		"no title":              {"output": object{"summary": "s"}},
		"no conclusion":         {"status": "completed"},
		"stale":                 {"conclusion": "stale"},
		"unknown commit":        {"head_sha": "main"},
		"blank name":            {"name": ""},
		"51 annotations":        annotated(51, nil),
		"line 0":                annotated(1, object{"start_line": 0}),
		"columns across a line": annotated(1, object{"end_line": 2, "start_column": 1}),
		"4 buttons":             buttons(4, "l"),
		"long label":            buttons(1, strings.Repeat("l", 21)),
	} {
		if got := w.check(pull, fields); got.status != http.StatusUnprocessableEntity {
			t.Errorf("%s: status %d", name, got.status)
		}
	}
	w.check(pull, object{"output": object{"title": "t", "summary": strings.Repeat("s", 65_535)}}).expect(http.StatusCreated)
	w.check(pull, buttons(3, strings.Repeat("é", 20))).expect(http.StatusCreated).has(object{"status": "completed"})
}

func TestAnnotationsAppendAndARunNeverReopens(t *testing.T) {
	w, pull := twoHunks(t)
	run := "~/check-runs/" + w.check(pull, annotated(50, nil)).text("id")
	w.patch(run, object{"conclusion": "failure"})
	w.patch(run, object{"conclusion": "failure"})
	w.patch(run, annotated(50, nil)).has(object{"output.annotations_count": 100})
	w.expectViolations(0)

	w.patch(run, object{"status": "in_progress"}).expect(http.StatusOK).has(object{"status": "completed"})
	w.patch(run, object{"conclusion": "success"}).expect(http.StatusOK).has(object{"conclusion": "failure"})
	w.expectViolations(2)
}

func TestTheNewestRunOfANameIsListedAndDecides(t *testing.T) {
	w, pull := twoHunks(t)
	w.check(pull, object{"conclusion": "failure"})
	w.check(pull, object{"conclusion": "neutral"})
	w.repo.AddForeignCheck(pull.Head(), "steadyplan", "failure")
	runs := "~/commits/" + pull.Head() + "/check-runs?check_name=steadyplan"
	w.get("%s&app_id=%d", runs, w.App().ID).has(object{"total_count": 1, "check_runs.0.conclusion": "neutral"})
	foreign := w.get("%s&filter=all", runs).has(object{"total_count": 3}).text("check_runs.0.id")
	w.patch("~/check-runs/"+foreign, nil).expect(http.StatusForbidden)
	if !pull.Check().Passes() {
		t.Error("a neutral run does not pass")
	}
}

func TestButtonsOfAForkNameNoPullRequest(t *testing.T) {
	w := newWorld(t, fake.Options{}, nil)
	for fork, want := range map[bool]object{
		false: {"check_suite.pull_requests.#": 1, "check_suite.head_branch": "topic"},
		true:  {"check_suite.pull_requests.#": 0, "check_suite.head_branch": nil},
	} {
		pull := w.repo.OpenPull(fake.PullOptions{Fork: fork, Branch: "topic"})
		w.check(pull, buttons(1, "Fix"))
		pull.Check().Click(fake.Reader, "fix")
		w.lastEvent("check_run").has(object{"requested_action.identifier": "fix", "sender.login": fake.Reader})
		pull.Check().RerunSuite(fake.Author)
		w.lastEvent("check_suite").has(want)
	}
}
