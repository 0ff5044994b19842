package deploy_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"steadyplan/internal/need"
)

const hcpToken = "token-0002"

// hcpRun is the statuses of a run and of its plan.
type hcpRun struct{ run, plan string }

var hcpFinished = hcpRun{"planned_and_finished", "finished"}

// hcp stands in for HCP Terraform, after its API reference. It has the workspace acme/prod, with two runs of one commit.
type hcp struct {
	*shell
	sync.Mutex
	head, plannedCommit, workingDirectory string
	plan, log                             string
	// unlisted and unready count the requests that find no run yet, and no JSON yet.
	unlisted, unready int
	notAdmin          bool
	// states are the newer run's, one for each request. The last one stays.
	states []hcpRun
}

func newHCP(t *testing.T) *hcp {
	t.Helper()
	need.Program(t, "curl")
	need.Program(t, "jq")
	head := strings.Repeat("a", 40)
	h := &hcp{shell: newShell(t), head: head, plannedCommit: head, plan: "the plan", states: []hcpRun{hcpFinished}}
	write(t, filepath.Join(h.firstOnPath(), "sleep"), "#!/bin/sh\n")
	return h
}

type object = map[string]any

func (h *hcp) serve() string {
	storage := newStorage(h.t, func(name string) (string, bool) {
		text, ok := env{"plan": h.plan, "log": "\x02" + h.log + "\x03"}[name]
		return text, ok
	})
	routes := http.NewServeMux()
	answer := func(path string, body func(*http.Request) object) {
		routes.HandleFunc("GET /api/v2/"+path, func(w http.ResponseWriter, request *http.Request) {
			_ = json.NewEncoder(w).Encode(body(request))
		})
	}
	answer("organizations/acme/workspaces/prod", func(*http.Request) object {
		return object{"data": object{"id": "ws-1", "attributes": object{"working-directory": h.workingDirectory}}}
	})
	answer("workspaces/ws-1/runs", func(request *http.Request) object {
		query := request.URL.Query()
		if h.unlisted--; h.unlisted >= 0 || query.Get("filter[operation]") != "plan_only" || query.Get("search[commit]") != h.head {
			return object{"data": []object{}}
		}
		return object{"data": []object{
			{"id": "run-older", "attributes": object{"created-at": "2026-01-01T10:00:00.000Z"}},
			{"id": "run-newer", "attributes": object{"created-at": "2026-01-01T11:00:00.000Z"}},
		}}
	})
	answer("runs/run-newer", func(request *http.Request) object {
		state := h.states[0]
		if len(h.states) > 1 {
			h.states = h.states[1:]
		}
		related := map[string]object{
			"plan": {"type": "plans", "attributes": object{"status": state.plan, "log-read-url": storage + "log"}},
			"configuration_version.ingress_attributes": {"type": "ingress-attributes", "attributes": object{"commit-sha": h.plannedCommit}},
		}
		var included []object
		for name := range strings.SplitSeq(request.URL.Query().Get("include"), ",") {
			included = append(included, related[name])
		}
		return object{"data": object{"attributes": object{"status": state.run}}, "included": included}
	})
	routes.HandleFunc("GET /api/v2/runs/run-newer/plan/json-output", func(w http.ResponseWriter, request *http.Request) {
		switch h.unready--; {
		case h.notAdmin:
			http.NotFound(w, request)
		case h.unready >= 0:
			w.WriteHeader(http.StatusNoContent)
		default:
			http.Redirect(w, request, storage+"plan", http.StatusTemporaryRedirect)
		}
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		h.Lock()
		defer h.Unlock()
		if request.Header.Get("Authorization") != "Bearer "+hcpToken {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, request)
	}))
	h.t.Cleanup(server.Close)
	return server.URL
}

func (h *hcp) fetch(more env) step {
	h.t.Helper()
	context := env{
		"inputs.address": h.serve(), "inputs.organization": "acme", "inputs.workspace": "prod", "inputs.token": hcpToken,
		"inputs.wait-minutes": "1", "github.event.pull_request.head.sha": h.head,
	}
	maps.Copy(context, more)
	result := h.action("hcp-terraform", "fetch", context)
	if text := result.log + result.written; strings.Contains(text, hcpToken) || strings.Contains(text, secret) {
		h.t.Errorf("a secret is in the log or the outputs:\n%s", text)
	}
	return result
}

func TestFetchWaitsForTheNewestRunsPlan(t *testing.T) {
	h := newHCP(t)
	h.unlisted, h.unready = 2, 1
	h.states = []hcpRun{{"pending", "pending"}, {"plan_queued", "queued"}, {"planning", "running"}, {"cost_estimating", "finished"}}
	fetch := h.fetch(nil).want(t, 0)
	if got := read(t, fetch.outputs["plan-json"]); got != h.plan || fetch.outputs["root"] != "." {
		t.Errorf("got %q for the root %q", got, fetch.outputs["root"])
	}
	if info, err := os.Stat(fetch.outputs["plan-json"]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("others can read the plan: %v, %v", info, err)
	}
}

func TestFetchFailsWithoutThisCommitsPlan(t *testing.T) {
	noWait := env{"inputs.wait-minutes": "0"}
	in := func(run, plan string) func(*hcp) { return func(h *hcp) { h.states = []hcpRun{{run, plan}} } }
	for _, test := range []struct {
		message string
		inputs  env
		change  func(*hcp)
	}{
		{"token is empty", env{"inputs.token": ""}, nil},
		{"must be names", env{"inputs.workspace": "prod/../dev"}, nil},
		{"must be a full SHA", env{"github.event.pull_request.head.sha": ""}, nil},
		{"must be a whole number", env{"inputs.wait-minutes": "soon"}, nil},
		{"workspace could not be read", env{"inputs.token": "expired"}, nil},
		{"workspace could not be read", env{"inputs.workspace": "dev"}, nil},
		{"is not a path", nil, func(h *hcp) { h.workingDirectory = "a\nplan-json=b" }},
		{"No speculative plan", noWait, func(h *hcp) { h.unlisted = 1 }},
		{"of another commit", nil, func(h *hcp) { h.plannedCommit = strings.Repeat("b", 40) }},
		{"needs admin access", nil, func(h *hcp) { h.notAdmin = true }},
		{"did not end in time", noWait, in("planning", "running")},
		{"did not end in time", noWait, func(h *hcp) { h.unready = 1 }},
		{"ended without a plan", nil, in("canceled", "canceled")},
		{"ended without a plan", nil, in("force_canceled", "running")},
		{"ended without a plan", nil, in("discarded", "pending")},
		{"ended without a plan", nil, in("errored", "unreachable")},
	} {
		t.Run(test.message, func(t *testing.T) {
			h := newHCP(t)
			if test.change != nil {
				test.change(h)
			}
			if fetch := h.fetch(test.inputs).want(t, 1, "::error", test.message); fetch.written != "" {
				t.Errorf("it has the outputs %q", fetch.written)
			}
		})
	}
}

func TestAFetchedPlanIsChecked(t *testing.T) {
	needSteadyplan(t, "terraform")
	h := newHCP(t)
	h.workingDirectory = "/envs/prod/"
	check := func() step {
		outputs := h.fetch(nil).want(t, 0).outputs
		return h.action("action", "run", env{"inputs.mode": "check", "inputs.root": outputs["root"], "inputs.plan-json": outputs["plan-json"]})
	}
	h.write("envs/prod/main.tf", orders("old"))
	h.run("git init -q && terraform -chdir=envs/prod apply -auto-approve", nil)
	h.write("envs/prod/main.tf", orders("new"))
	h.plan = h.run("cd envs/prod && terraform plan -out=remote >/dev/null && terraform show -json remote", nil).log
	check().want(t, 2, "::error file=envs/prod/main.tf,line=1,title=missing-move::")

	// A workspace writes its log as text or as JSON lines, after a few lines of its own.
	h.write("envs/prod/main.tf", "output \"name\" {\n  value = var.missing\n}\n")
	h.states = []hcpRun{{"errored", "errored"}}
	for _, flags := range []string{"", "-json"} {
		h.log = "Terraform v1.15.5\non linux_amd64\nInitializing plugins and modules...\n" +
			h.try("terraform -chdir=envs/prod plan "+flags, nil).want(t, 1).log + "Operation failed: failed running terraform plan (exit 1)"
		check().want(t, 2, "::error file=envs/prod/main.tf,line=2,title=plan-failed::")
	}
}
