//go:build unix

package server_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
	"steadyplan/internal/proctest"
)

// reviewed takes a case through a server of its own, delivering each event three times.
func reviewed(t *testing.T, name, conclusion string) (*rig, *fakegithub.Pull) {
	t.Helper()
	r := newRig(t).start()
	pull := bottest.PlannedPull(t, r.github, name)
	events := r.github.TakeEvents()
	for range 3 {
		for _, event := range events {
			if err := r.github.Deliver(event); err != nil {
				t.Fatal(err)
			}
		}
		r.awaitVerdict(pull, conclusion)
	}
	return r, pull
}

// The tests of `steadyplan fix` prove with Terraform that its result reaches each case's after_fix.
func TestSuggestionDoesWhatFixDoes(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"churn/rename-resource", "churn/count-shift-in-one-hunk"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, pull := reviewed(t, name, "failure")
			wantPosted(t, pull, 1, 1)
			if err := pull.ApplySuggestion(pull.Suggestions()[0].ID); err != nil {
				t.Fatal(err)
			}

			dir := bottest.WriteFiles(t, bottest.Case(t, name).Head)
			fix := proctest.Start(t, nil, steadyplan.Path(t), "fix",
				"--dir", dir, "--base", filepath.Join(bottest.CaseDir(name), "base"), filepath.Join(bottest.CaseDir(name), "plan.json"))
			if status := fix.ExitStatus(t); status != 0 {
				t.Fatalf("fix exited with %d", status)
			}
			if diff := cmp.Diff(readFolder(t, dir), pull.Files()); diff != "" {
				t.Errorf("-fix +suggestion:\n%s", diff)
			}
		})
	}
}

func TestFixThatFitsNoHunkIsShownAsAPatch(t *testing.T) {
	t.Parallel()
	_, pull := reviewed(t, "churn/seed-count-shift", "failure")
	wantPosted(t, pull, 1, 0)
	wanted := []string{"```diff", "-  count = length(var.service_map)", "+  for_each", "+moved {", `auth_policies["`}
	if !slices.ContainsFunc(pull.ReviewComments(), func(comment fakegithub.ReviewComment) bool {
		return comment.Path == "main.tf" && !slices.ContainsFunc(wanted, func(text string) bool { return !strings.Contains(comment.Body, text) })
	}) {
		t.Errorf("no inline comment on the list holds all of %q:\n%s", wanted, posted(pull))
	}
}

func TestErrorsAreAnnotatedAndReportedOnce(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct{ rule, file string }{
		"churn/seed-count-to-for-each": {"missing-move", "modules/service-auth/main.tf"},
		"permissions/seed-iap-bastion": {"grant-lost", "modules/iap-tunnel/main.tf"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, pull := reviewed(t, name, "failure")
			if comments := pull.AppComments(); len(comments) != 1 || !strings.Contains(comments[0].Body, want.rule) {
				t.Errorf("want one comment about %s:\n%s", want.rule, posted(pull))
			}
			if !slices.ContainsFunc(pull.Check().Annotations, func(a fakegithub.Annotation) bool { return a.Path == want.file && a.Level == "failure" }) {
				t.Errorf("no annotation fails %s: %+v", want.file, pull.Check().Annotations)
			}
		})
	}
}

func TestCleanPullRequestGetsOnlyAGreenCheck(t *testing.T) {
	t.Parallel()
	_, pull := reviewed(t, "churn/trap-moved-present", "success")
	if len(pull.AppComments())+len(pull.Reviews())+len(pull.ReviewComments()) > 0 {
		t.Errorf("posted:\n%s", posted(pull))
	}
}

func TestRedeliveredCommandRunsOnce(t *testing.T) {
	t.Parallel()
	r, pull := reviewed(t, "churn/rename-resource", "failure")
	before := len(pull.CheckRuns())
	r.flush()
	id := pull.Comment(fakegithub.Author, "/recheck")
	command := r.github.TakeEvents()[0]
	for range 2 {
		if err := r.github.Deliver(command); err != nil {
			t.Fatal(err)
		}
		r.awaitIdle()
		r.signal(syscall.SIGKILL)
		r.start()
	}
	if added := len(pull.CheckRuns()) - before; added != 1 || len(pull.Reactions(id)) == 0 {
		t.Errorf("got %d new check runs and the reactions %v, want one of each", added, pull.Reactions(id))
	}
	wantPosted(t, pull, 1, 1)
}

func TestNoSecretIsLoggedStoredOrPosted(t *testing.T) {
	t.Parallel()
	const canary = "canary-"
	r := newRig(t)
	temporary := t.TempDir()
	r.start("TMPDIR=" + temporary)

	// Errors are the likeliest way out, so one plan is cut short inside a secret, and a write fails.
	c := bottest.Case(t, "churn/rename-with-secrets")
	plan := c.Plan["plan.json"]
	broken := r.github.OpenCase("acme/broken", c, fakegithub.PullOptions{})
	broken.Plan(fakegithub.Files{"plan.json": plan[:strings.LastIndex(plan, canary)+len(canary)+3]})
	pull := bottest.PlannedPull(t, r.github, "churn/rename-with-secrets")
	r.github.Inject(fakegithub.Fault{Op: "issues/create-comment", Status: 502})
	r.flush()
	bottest.Eventually(t, "both checks conclude and the comment is posted", func() bool {
		return broken.Check().Completed() && pull.Check().Completed() && len(pull.AppComments()) > 0
	})
	r.awaitVerdict(pull, "failure")
	if broken.Check().Passes() || !strings.Contains(posted(pull), "google_sql_user.orders") {
		t.Fatalf("the plans were not reviewed:\n%s\n%s", posted(pull), posted(broken))
	}

	_, metrics := r.get("/metrics")
	// A kill leaves the write-ahead log, and whatever else a clean exit would tidy away.
	r.signal(syscall.SIGKILL)
	places := readFolder(t, r.dataDir)
	if !strings.Contains(places["queue.db"]+places["queue.db-wal"], pull.Repo.Name) {
		t.Fatal("the data folder holds no job in clear, so searching it proves nothing")
	}
	for name, content := range readFolder(t, temporary) {
		places["temporary file "+name] = content
	}
	places["the log"], places["the metrics"], places["what was posted"] = r.process.Output(), metrics, posted(pull)+posted(broken)

	app := r.github.App()
	keyLine := string(bytes.Fields(app.PrivateKey)[6])
	for name, content := range places {
		for _, secret := range []string{canary, app.WebhookSecret, keyLine, "ghs_"} {
			if strings.Contains(content, secret) {
				t.Errorf("%s holds %q", name, secret)
			}
		}
	}
}

func readFolder(t *testing.T, dir string) fakegithub.Files {
	t.Helper()
	files, folder := fakegithub.Files{}, os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		files[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestWaitEndsAtAShortTimeout(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	repo := r.github.NewRepo("example/shop", fakegithub.Files{".github/steadyplan.yml": "timeout: 2s\n"})
	pull := repo.OpenPull(fakegithub.PullOptions{Files: fakegithub.Files{"main.tf": "locals {}\n"}})
	pull.StartRun(fakegithub.RunOptions{})
	r.flush()
	r.awaitVerdict(pull, "timed_out")
}
