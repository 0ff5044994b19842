package bot_test

import (
	"encoding/json"
	"strings"
	"testing"

	"steadyplan/bot"
)

// The expected jobs are also the format in which queues store them.
func TestJobsFor(t *testing.T) {
	const (
		envelope = `{"installation":{"id":3},"repository":{"id":5,"full_name":"o/r"},"sender":{"login":"ann"},`
		common   = `"installation":3,"repository_id":5,"owner":"o","repository":"r",`
	)
	for _, c := range []struct{ event, payload, want string }{
		{"pull_request", `"action":"synchronize","before":"a","pull_request":{"number":7,"head":{"sha":"b"}}`, `"review","pull":7,"sha":"b","before":"a"`},
		{"pull_request", `"action":"edited","number":7,"changes":{"base":{}}`, `"review","pull":7`},
		{"pull_request", `"action":"edited","number":7,"changes":{"title":{}}`, ""},
		{"pull_request", `"action":"labeled","number":7`, ""},
		{"workflow_run", `"workflow_run":{"head_sha":"b","pull_requests":[null,{"number":7,"base":{"repo":{"id":5}}}]}`, `"review","pull":7,"sha":"b"`},
		{
			"workflow_run", `"workflow_run":{"head_sha":"b","head_branch":"x","head_repository":{"owner":{"login":"f"}},"pull_requests":[{"number":7,"base":{"repo":{"id":6}}}]}`,
			`"locate","sha":"b","head_owner":"f","branch":"x"`,
		},
		{
			"workflow_run", `"action":"completed","workflow_run":{"id":8,"run_attempt":2,"workflow_id":4,"path":"p.yml","event":"merge_group","head_sha":"b"}`,
			`"review-group","sha":"b","run":{"id":8,"attempt":2,"workflow_id":4,"path":"p.yml","event":"merge_group","ended":true}`,
		},
		{"merge_group", `"action":"checks_requested","merge_group":{"head_sha":"b","base_sha":"a","head_ref":"refs/heads/q","base_ref":"refs/heads/m"}`, `"review-group","sha":"b","branch":"q","base_sha":"a","target":"m"`},
		{"merge_group", `"action":"destroyed","merge_group":{"head_sha":"b"}`, ""},
		{"check_run", `"action":"rerequested","check_run":{"head_sha":"b"}`, `"rerun","sha":"b","delivery":"d","sender":"ann"`},
		{"check_run", `"action":"requested_action","requested_action":{"identifier":"other"},"check_run":{"head_sha":"b"}`, ""},
		{"check_run", `"action":"rerequested","check_run":{"name":"lint","head_sha":"b"}`, ""},
		{"check_suite", `"action":"completed","check_suite":{"head_sha":"b"}`, ""},
		{
			"issue_comment", `"action":"created","issue":{"number":7,"pull_request":{}},"comment":{"id":9,"body":"/accept 0123456789abcdef why"}`,
			`"comment","pull":7,"delivery":"d","sender":"ann","comment_id":9,"command":{"verb":"accept","finding":"0123456789abcdef","reason":"why"}`,
		},
		{"issue_comment", `"action":"edited","issue":{"number":7,"pull_request":{}},"comment":{"body":"/recheck"}`, ""},
		{"issue_comment", `"action":"created","issue":{"number":7},"comment":{"body":"/recheck"}`, ""},
		{"issue_comment", `"action":"created","issue":{"number":7,"pull_request":{}},"comment":{"body":"/recheck","user":{"type":"Bot"}}`, ""},
		{"star", `"action":[]`, ""},
	} {
		jobs, err := bot.JobsFor(c.event, "d", []byte(envelope+c.payload+"}"))
		got, _ := json.Marshal(jobs)
		want := "null"
		if kind, rest, ok := strings.Cut(c.want, ","); ok {
			want = `[{"version":1,"kind":` + kind + "," + common + rest + "}]"
		}
		if err != nil || string(got) != want {
			t.Errorf("%s %s:\n got %s, %v\nwant %s", c.event, c.payload, got, err, want)
		}
	}
}

func TestMalformedEventsAreErrors(t *testing.T) {
	for _, payload := range []string{``, `[]`, `{"action":"opened"}`, `{"action":"opened","number":"7"}`} {
		if jobs, err := bot.JobsFor("pull_request", "d", []byte(payload)); err == nil {
			t.Errorf("%q gave %+v", payload, jobs)
		}
	}
}
