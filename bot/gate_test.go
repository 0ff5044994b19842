package bot_test

import (
	"archive/zip"
	"errors"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"steadyplan/checks/config"
	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

const listed = "workflows: [.github/workflows/plan.yml]\n"

func TestCleanPullGetsAGreenCheckAndNoComment(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(grown))
	w.expect(pull, "in_progress", "Waiting for a plan of `envs/prod`", "No plan run has started")
	run := pull.StartRun(fakegithub.RunOptions{})
	w.expect(pull, "in_progress", "to finish")
	run.Upload("tfplan-envs-prod", planOf(original, grown))
	run.Complete("success")
	w.expect(pull, "success", "| `envs/prod` | 1 | 0 | 0 |")
	w.count("check runs", len(pull.CheckRuns()), 1)
	w.count("comments", len(pull.AppComments())+len(pull.ReviewComments()), 0)
}

func TestPullWithoutTerraformPassesAtOnceAndALatePlanIsReviewed(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", files{"README.md": "# Our shop\n"})
	pull.StartRun(lint)
	w.expect(pull, "success", "No plan is needed")
	planProd(pull, replaced)
	w.expect(pull, "failure", "data-loss")
}

func TestListedWorkflowIsAwaitedEvenWithoutTerraform(t *testing.T) {
	w := newWorld(t)
	pull := w.open(listed, files{"README.md": "# Our shop\n"})
	run := pull.StartRun(fakegithub.RunOptions{})
	w.expect(pull, "in_progress")
	run.Complete("success")
	w.expect(pull, "success")
}

func TestDataFileThatHCLReadsNeedsAPlan(t *testing.T) {
	w := newWorld(t)
	repo := w.repo("")
	repo.Commit("main", files{"envs/prod/teams.tf": `locals { teams = yamldecode(file("${path.module}/../../teams.yaml")) }`, "teams.yaml": "[a]"})
	w.expect(repo.OpenPull(fakegithub.PullOptions{Files: files{"teams.yaml": "[b]"}}), "in_progress", "`teams.yaml`")
	w.expect(repo.OpenPull(fakegithub.PullOptions{Files: files{"other.yaml": "[b]"}}), "success")
}

func TestWaitEndsAfterFiveMinutesWhenNoRunStarts(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(grown))
	pull.SetConflict(true)
	w.pass(5*time.Minute - time.Second)
	w.restart()
	w.expect(pull, "in_progress")
	w.pass(time.Second)
	w.expect(pull, "timed_out", "No plan run started within 5 minutes", "merge conflict")
	w.count("jobs left", len(w.queue), 0)
	planProd(pull, grown)
	w.expect(pull, "success")
}

func TestWaitEndsAtTheTimeoutAndARerunStartsItAnew(t *testing.T) {
	w := newWorld(t)
	pull := w.open("timeout: 12m\n", prod(grown))
	run := pull.StartRun(fakegithub.RunOptions{})
	w.pass(11 * time.Minute)
	w.expect(pull, "in_progress")
	w.pass(time.Minute)
	w.expect(pull, "timed_out", "timed out after 12 minutes", "`envs/prod`")
	run.Complete("cancelled")
	run.RerunAll()
	w.expect(pull, "in_progress")
}

func TestWaitLooksAgainWhenAWebhookIsLost(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(grown))
	run := pull.StartRun(fakegithub.RunOptions{})
	w.settle()
	run.Upload("tfplan-envs-prod", planOf(original, grown))
	run.Complete("success")
	w.TakeEvents()
	w.pass(5 * time.Minute)
	w.expect(pull, "success")
}

func TestErrorShowsAtOnceButSuccessWaitsForEveryPlanRun(t *testing.T) {
	for name, c := range map[string]struct {
		prod         buckets
		early, final string
	}{"error": {renamed, "failure", "failure"}, "clean": {grown, "in_progress", "success"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := w.open("workflows: [.github/workflows/*plan.yml]\n", prod(c.prod))
			slow := pull.StartRun(fakegithub.RunOptions{Workflow: ".github/workflows/dev-plan.yml"})
			planProd(pull, c.prod)
			w.count("buttons", len(w.expect(pull, c.early, "to finish").Actions), 0)
			slow.Upload("tfplan-envs-dev", planOf(original, original))
			slow.Complete("success")
			if summary := w.expect(pull, c.final, "2 plans").Summary; strings.Contains(summary, "Waiting") {
				t.Errorf("still waiting:\n%s", summary)
			}
		})
	}
}

func TestUnrelatedWorkflowsAreNotOurs(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(grown)
	run := pull.StartRun(lint)
	w.expect(pull, "success")
	run.Complete("failure")
	w.expect(pull, "success")
	w.count("check runs", len(pull.CheckRuns()), 1)
	w.count("downloads", w.Count("blob/artifact"), 1)
}

func TestWhatWasNotCheckedDoesNotPass(t *testing.T) {
	good := planOf(original, grown)
	targeted := files{"plan.json": strings.Replace(good["plan.json"], `"complete":true`, `"complete":false`, 1)}
	for name, c := range map[string]struct {
		settings, conclusion string
		upload               func(*fakegithub.Run)
		says                 string
	}{
		"failed run":        {"", "failure", func(r *fakegithub.Run) { r.Upload("tfplan-envs-prod", good) }, "failed, so plans may be missing"},
		"cancelled run":     {"", "cancelled", func(r *fakegithub.Run) { r.Upload("tfplan-envs-prod", good) }, "was cancelled"},
		"unapproved run":    {listed, "action_required", func(*fakegithub.Run) {}, "approval"},
		"no artifact":       {"", "success", func(r *fakegithub.Run) { r.Upload("coverage", good) }, "No plan covers `envs/prod`"},
		"another root":      {"", "success", func(r *fakegithub.Run) { r.Upload("tfplan-envs-dev", good) }, "No plan covers `envs/prod`"},
		"targeted plan":     {"", "success", func(r *fakegithub.Run) { r.Upload("tfplan-envs-prod", targeted) }, "is incomplete"},
		"expired":           {"", "success", func(r *fakegithub.Run) { r.Upload("tfplan-envs-prod", good).Expire() }, "has expired"},
		"wrong digest":      {"", "success", func(r *fakegithub.Run) { r.Upload("tfplan-envs-prod", good).Corrupt() }, "digest"},
		"not a plan":        {"", "success", func(r *fakegithub.Run) { r.UploadRaw("tfplan", []byte(`{"a":`)) }, "is unreadable"},
		"broken config":     {"mode: block\nrulez: {}\n", "success", func(r *fakegithub.Run) { r.Upload("tfplan-envs-prod", good) }, "rulez"},
		"unlisted workflow": {"workflows: [other.yml]\ntimeout: 1m\n", "success", func(r *fakegithub.Run) { r.Upload("tfplan-envs-prod", good) }, "No plan run started"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := w.open(c.settings, prod(grown))
			run := pull.StartRun(fakegithub.RunOptions{})
			c.upload(run)
			run.Complete(c.conclusion)
			w.pass(time.Minute)
			if check := pull.Check(); !check.Completed() || check.Passes() {
				t.Errorf("the check is %s %s", check.Status, check.Conclusion)
			}
			w.contains(pull.Check().Summary, "Not fully checked", c.says)
		})
	}
}

func TestFailedPlanBlocksAndCannotBeAccepted(t *testing.T) {
	w := newWorld(t)
	c := bottest.Case(t, "inputs/failed-validation")
	pull := w.OpenCase("example/shop", c, fakegithub.PullOptions{})
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan", c.Plan)
	run.Complete("failure")
	for _, what := range []string{w.findingID(pull), "all"} {
		pull.Comment(fakegithub.Maintainer, "/accept "+what+" it is fine")
		w.answer(pull, "A failed plan cannot be accepted")
		w.expect(pull, "failure", "plan-failed")
	}
}

func TestRootsMustEachBringAPlanWhenTheirModuleChanges(t *testing.T) {
	w := newWorld(t)
	repo := w.repo("roots: [envs/*]\n")
	call := original.hcl() + `module "tags" { source = "../../modules/tags" }`
	repo.Commit("main", files{"envs/prod/main.tf": call, "envs/dev/main.tf": call, "modules/tags/main.tf": "locals {}\n"})
	pull := repo.OpenPull(fakegithub.PullOptions{Files: files{"modules/tags/main.tf": "locals { a = 1 }\n", "examples/a/main.tf": "locals {}\n"}})
	run := planProd(pull, original)
	w.expect(pull, "failure", "No plan covers `envs/dev`.")
	run.RerunFailed()
	run.Upload("tfplan-envs-dev", planOf(original, original))
	run.Complete("success")
	w.expect(pull, "success")
}

func TestPartialRerunKeepsTheOtherLegs(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", both(grown))
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-envs-prod", planOf(original, grown))
	run.Upload("tfplan-envs-dev", planOf(buckets{"logs": "shop-logs", "old": "shop-old"}, grown))
	run.Complete("failure")
	w.expect(pull, "failure", "data-loss")
	w.pass(time.Minute)
	run.RerunFailed()
	w.expect(pull, "in_progress")
	run.Upload("tfplan-envs-dev", planOf(original, grown))
	run.Complete("success")
	w.expect(pull, "success", "No findings in 2 plans")
}

func TestConfigComesFromTheDefaultBranch(t *testing.T) {
	w := newWorld(t)
	change := prod(replaced)
	change[config.Path] = "rules: {data-loss: \"off\"}\n"
	pull := w.open("", change)
	planProd(pull, replaced)
	w.expect(pull, "failure")
	pull.Repo.Commit("main", files{config.Path: "rules: {data-loss: warning}\n"})
	pull.Comment(fakegithub.Author, "/recheck")
	w.expect(pull, "success", "1 warning")
}

func TestBrokenConfigLetsOnlyItsRepairThrough(t *testing.T) {
	w := newWorld(t)
	repo := w.repo("mode: off\n")
	w.expect(repo.OpenPull(fakegithub.PullOptions{Files: files{"README.md": "x"}}), "failure", "is broken")
	w.expect(repo.OpenPull(fakegithub.PullOptions{Files: files{config.Path: "mode: on\n"}}), "failure", "is broken")
	w.expect(repo.OpenPull(fakegithub.PullOptions{Files: files{config.Path: "mode: block\n"}}), "success")
}

func TestReportModeNeverFails(t *testing.T) {
	w := newWorld(t)
	pull := w.open("mode: report\n", prod(replaced))
	w.pass(5 * time.Minute)
	w.expect(pull, "neutral", "No plan run started")
	planProd(pull, replaced)
	w.expect(pull, "neutral", "data-loss")
	w.answer(pull, "data-loss")
}

func TestArtifactThatIsListedLateIsFound(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(grown))
	w.settle()
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Complete("success")
	w.After("actions/list-workflow-run-artifacts", func() { run.Upload("tfplan-envs-prod", planOf(original, grown)) })
	w.expect(pull, "success")
	w.count("check runs", len(pull.CheckRuns()), 1)
}

func TestWorkflowThatHadPlansIsNotForgottenWhenARerunTakesThemAway(t *testing.T) {
	for conclusion, says := range map[string]string{"failure": "failed, so plans may be missing", "success": "its latest run has none"} {
		w := newWorld(t)
		pull := w.planned(grown)
		risky := pull.StartRun(fakegithub.RunOptions{Workflow: ".github/workflows/dev.yml"})
		risky.Upload("tfplan-envs-dev", planOf(original, replaced))
		risky.Complete("success")
		w.expect(pull, "failure", "data-loss")
		w.restart()
		risky.RerunAll()
		w.expect(pull, "in_progress")
		risky.Complete(conclusion)
		w.expect(pull, "failure", says)
	}
}

func TestGreenCheckNamesTheTerraformThatItDidNotSee(t *testing.T) {
	for name, c := range map[string]struct {
		settings string
		change   files
		says     string
	}{
		"a removed root":        {"", files{"envs/dev/main.tf": fakegithub.Deleted}, "This removes `envs/dev`"},
		"a removed listed root": {"roots: [envs/*]", files{"envs/dev/main.tf": fakegithub.Deleted}, "This removes `envs/dev`"},
		"an unlisted folder":    {"roots: [envs/*]", files{"stacks/a/main.tf": "locals {}"}, "The change to `stacks/a` was not checked"},
		"a broken config":       {"", files{config.Path: "rulez: {}"}, "This change breaks"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := w.open(c.settings, c.change)
			w.contains(w.expect(pull, "success", c.says).Title, "see the note")
			planProd(pull, original)
			w.expect(pull, "success", "1 plan", c.says)
		})
	}
}

func TestRemovedModuleIsNoRemovedRoot(t *testing.T) {
	w := newWorld(t)
	repo := w.repo("")
	repo.Commit("main", files{"envs/prod/tags.tf": `module "tags" { source = "../../modules/tags" }`, "modules/tags/main.tf": "locals {}\n"})
	pull := repo.OpenPull(fakegithub.PullOptions{Files: files{"envs/prod/tags.tf": fakegithub.Deleted, "modules/tags/main.tf": fakegithub.Deleted}})
	planProd(pull, original)
	if summary := w.expect(pull, "success").Summary; strings.Contains(summary, "removes") {
		t.Error(summary)
	}
}

func TestRootThatLosesItsLastResourceIsStillCovered(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", files{"envs/prod/main.tf": "provider \"google\" {}\n"})
	planProd(pull, buckets{})
	pull.Comment(fakegithub.Maintainer, "/accept "+w.findingID(pull)+" the bucket is empty")
	w.expect(pull, "success", "`envs/prod`")
}

func TestTerragruntUnitsEachBringAPlanWhenTheirSourceChanges(t *testing.T) {
	w := newWorld(t)
	unit := `terraform { source = "../../modules//store" }`
	repo := w.NewRepo("example/live", files{
		config.Path: "roots: [live/*]", "live/eu/terragrunt.hcl": unit, "live/us/terragrunt.hcl": unit, "modules/store/main.tf": original.hcl(),
	})
	pull := repo.OpenPull(fakegithub.PullOptions{Files: files{"modules/store/main.tf": grown.hcl()}})
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-live-eu", planOf(original, grown))
	run.Complete("success")
	w.expect(pull, "failure", "No plan covers `live/us`.")
	run.RerunFailed()
	run.Upload("tfplan-live-us", planOf(original, grown))
	run.Complete("success")
	w.expect(pull, "success")
}

func TestFailedPlanAndItsLogAreOnePlan(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(grown))
	artifact := files{
		"plan.json": strings.Replace(planOf(original, grown)["plan.json"], `"complete":true`, `"errored":true`, 1),
		"plan.log":  "Error: Instance cannot be destroyed\n\n  on main.tf line 1:\n   1: resource \"google_storage_bucket\" \"logs\" {\n\nIt has prevent_destroy set.\n",
	}
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-envs-prod", artifact)
	run.Complete("failure")
	w.expect(pull, "failure", "1 error in 1 plan", "Instance cannot be destroyed")
}

func TestCancelledRunCountsOnlyWhenNoOtherFinished(t *testing.T) {
	for _, event := range []string{"pull_request", "push"} {
		w := newWorld(t)
		pull := w.open(listed, prod(grown))
		older, newer := pull.StartRun(fakegithub.RunOptions{Event: event}), pull.StartRun(fakegithub.RunOptions{})
		newer.Complete("cancelled")
		w.expect(pull, "in_progress")
		older.Upload("tfplan-envs-prod", planOf(original, grown))
		older.Complete("success")
		w.expect(pull, "success", "1 plan")
		pull.StartRun(fakegithub.RunOptions{}).Complete("failure")
		w.expect(pull, "failure")
	}
}

func TestBinaryPlanIsPassedOverWhenAReadableOneCoversItsRoot(t *testing.T) {
	var zipped strings.Builder
	archive := zip.NewWriter(&zipped)
	if err := errors.Join(archive.AddFS(fstest.MapFS{"tfplan": {}, "tfstate": {}}), archive.Close()); err != nil {
		t.Fatal(err)
	}
	binary, readable := zipped.String(), planOf(original, grown)["plan.json"]
	for name, c := range map[string]struct {
		artifacts   map[string]files
		state, says string
	}{
		"in its own artifact": {map[string]files{"tfplan-envs-prod": {"plan.json": readable}, "tfplan-prod-saved": {"tfplan": binary}}, "success", "1 plan"},
		"naming no folder":    {map[string]files{"tfplan-envs-prod": {"plan.json": readable}, "tfplan": {"out.bin": binary}}, "success", "1 plan"},
		"in another folder":   {map[string]files{"tfplan-envs-prod": {"json/plan.json": readable, "a/tfplan": binary, "b/tfplan": binary}}, "success", "1 plan"},
		"alone":               {map[string]files{"tfplan-envs-prod": {"tfplan": binary}}, "failure", "No plan covers `envs/prod`"},
		"of another root":     {map[string]files{"tfplan-envs-prod": {"plan.json": readable}, "tfplan-dev": {"tfplan": binary}}, "failure", "No plan covers `tfplan-dev/tfplan`"},
		"beside a broken one": {map[string]files{"tfplan-envs-prod": {"plan.json": readable}, "tfplan": {"tfplan": binary, "plan.json": "{"}}, "failure", "is unreadable"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := w.open("", prod(grown))
			run := pull.StartRun(fakegithub.RunOptions{})
			for name, artifact := range c.artifacts {
				run.Upload(name, artifact)
			}
			run.Complete("success")
			w.expect(pull, c.state, c.says, "binary saved plan", "secrets")
		})
	}

	w := newWorld(t)
	pull := w.open("", files{"README.md": "x"})
	run := pull.StartRun(fakegithub.RunOptions{})
	run.UploadRaw("tfplan", []byte(binary))
	run.Complete("success")
	w.expect(pull, "failure", "binary saved plan")
}
